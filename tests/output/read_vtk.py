"""Prints as JSON what the real VTK finds in a ParaView series. It needs a Python that has VTK."""
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkFiltersCore import vtkThreshold
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader


def tuples(array):
    return [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]


def read_part(grid, part):
    chosen = vtkThreshold()
    chosen.SetInputData(grid)
    chosen.SetInputArrayToProcess(0, 0, 0, vtkDataObject.FIELD_ASSOCIATION_CELLS, "part")
    chosen.SetLowerThreshold(part)
    chosen.SetUpperThreshold(part)
    chosen.Update()
    cells = chosen.GetOutput()
    count = cells.GetNumberOfCells()
    if count == 0:
        return None
    return {"types": [cells.GetCellType(i) for i in range(count)],
            "owners": [int(index) for index, in tuples(cells.GetCellData().GetArray("index"))],
            "corners": [tuples(cells.GetCell(i).GetPoints().GetData()) for i in range(count)],
            "velocity": tuples(cells.GetPointData().GetArray("velocity")),
            "reaction": tuples(cells.GetPointData().GetArray("reaction")),
            "stress": [value for value, in tuples(cells.GetCellData().GetArray("stress"))],
            "point_stress": [value for value, in tuples(cells.GetPointData().GetArray("stress"))],
            "force": tuples(cells.GetPointData().GetArray("force"))}


def read_frame(series, entry):
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(series.parent / entry.get("file")))
    reader.Update()
    parts = {name: read_part(reader.GetOutput(), part)
             for part, name in enumerate(["states", "models", "contacts"])}
    return {"time": float(entry.get("timestep")), **parts}


path = Path(sys.argv[1])
json.dump([read_frame(path, entry) for entry in ElementTree.parse(path).iter("DataSet")],
          sys.stdout)
