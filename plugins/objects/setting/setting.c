/* Gravity, and the tags that are accepted but move nothing. */
#include "graph/engine.h"

typedef struct gravity {
    gz_vec3 acceleration;
} gravity;

static const graze_attribute gravity_attributes[] = {
    GRAZE_ATTRIBUTE(gravity, acceleration, "gravity", GRAZE_REAL, "0 0 0",
                    "The acceleration of every mass in this node and below.", .unit = "m/s^2",
                    .width = 3),
};

static graze_status build_gravity(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    for (gz_node *node = component->node; node; node = gz_next_node(node, component->node)) {
        node->gravity = &((gravity *)self)->acceleration;
    }
    return GRAZE_OK;
}

GZ_COMPONENT(gravity_component, gravity, "Gravity", NULL, "Sets gravity for a subtree.",
             gravity_attributes, .role = GZ_ROLE_OTHER, .flags = GZ_BUILD_FIRST,
             .build = build_gravity, .changeable = "gravity");

typedef struct named {
    const char *text;
} named;

static const graze_attribute plugin_attributes[] = {
    GRAZE_ATTRIBUTE(named, text, "pluginName", GRAZE_TEXT, NULL,
                    "Libraries NAME.so or libNAME.so in a folder of GRAZE_PLUGIN_PATH; if absent, "
                    "\"name\"."),
    GZ_INERT("suffixMap stopAfterFirstNameFound stopAfterFirstSuffixFound requireOne requireAll"),
};

GZ_COMPONENT(required_plugin, named, "RequiredPlugin", NULL,
             "Loads a plugin. SOFA's own need no loading.", plugin_attributes,
             .role = GZ_ROLE_OTHER, .flags = GZ_BUILD_ONLY);

static const graze_attribute visual_model_attributes[] = {
    GRAZE_ATTRIBUTE(named, text, "filename", GRAZE_FILE, NULL, "A warning if it is missing.",
                    .aliases = "fileMesh"),
};

GZ_COMPONENT(visual_model, named, "VisualModel",
             "VisualModelImpl OglModel OglShaderVisualModel CudaVisualModel CylinderVisualModel "
             "OglCylinderModel DataDisplay MergeVisualModels PointSplatModel SlicedVolumetricModel "
             "VisualPointCloud OglTetrahedralModel OglVolumetricModel OglFluidModel",
             "A picture of an object. It takes no part in the physics, nor does its mapping.",
             visual_model_attributes, .role = GZ_ROLE_VISUAL);

static const graze_attribute no_attributes[] = {GZ_INERT("")};

GZ_COMPONENT(
    visual_style, named, "VisualStyle",
    "APIVersion AddFrameButtonSetting AddPluginRepository AddRecordedCameraButtonSetting "
    "AttachBodyButtonSetting BackgroundSetting Camera ClipPlane CompositingVisualLoop "
    "ConstraintAttachButtonSetting DefaultVisualManagerLoop DirectionalLight "
    "FileMessageHandlerComponent FixPickedParticleButtonSetting InfoComponent InteractiveCamera "
    "LightManager LineAxis MessageHandlerComponent MouseButtonSetting OglColorMap "
    "OglFloatAttribute OglFloat2Attribute OglFloat3Attribute OglFloat4Attribute "
    "OglFloatVariable OglFloat2Variable OglFloat3Variable OglFloat4Variable "
    "OglFloatVectorVariable OglFloatVector2Variable OglFloatVector3Variable "
    "OglFloatVector4Variable "
    "OglIntAttribute OglInt2Attribute OglInt3Attribute OglInt4Attribute "
    "OglIntVariable OglInt2Variable OglInt3Variable OglInt4Variable "
    "OglIntVectorVariable OglIntVector2Variable OglIntVector3Variable OglIntVector4Variable "
    "OglUIntAttribute OglUInt2Attribute OglUInt3Attribute OglUInt4Attribute "
    "OglMatrix2Variable OglMatrix2x3Variable OglMatrix2x4Variable OglMatrix3Variable "
    "OglMatrix3x2Variable OglMatrix3x4Variable OglMatrix4Variable OglMatrix4VectorVariable "
    "OglMatrix4x2Variable OglMatrix4x3Variable OglGrid OglLabel OglLineAxis OglOITShader "
    "OglRenderingSRGB OglSceneFrame OglShader OglShaderDefineMacro OglShadowShader OglTexture "
    "OglTexture2D OglTexturePointer OglViewport OrderIndependentTransparencyManager "
    "PositionalLight PostProcessManager RecordedCamera SofaDefaultPathSetting SpotLight "
    "StartNavigationButtonSetting StatsSetting TextureInterpolation TrailRenderer ViewerSetting "
    "Visual3DText VisualBoundingBox VisualGrid VisualManagerPass VisualManagerSecondaryPass "
    "VisualTransform VisualVectorField",
    "Lights, cameras, shaders and viewer settings: accepted with any attributes, and of no effect.",
    no_attributes, .role = GZ_ROLE_VISUAL);

static graze_status build_exporter(void *self, gz_component *component, gz_engine *engine) {
    (void)self, (void)engine;
    gz_warn(component, "it writes no file in Graze" GZ_HINT
                       "use a MeshExporter or a Monitor, or see the outputs of `graze run`");
    return GRAZE_OK;
}

GZ_COMPONENT(exporter, named, "VisualModelOBJExporter",
             "BlenderExporter ExtraMonitor OBJExporter WriteTopology",
             "The exporters that Graze lacks: accepted with a warning, and of no effect.",
             no_attributes, .role = GZ_ROLE_OTHER, .flags = GZ_ANY_ATTRIBUTES,
             .build = build_exporter);

static graze_status build_device(void *self, gz_component *component, gz_engine *engine) {
    (void)self, (void)engine;
    gz_warn(component,
            "it has no effect, as a run has no mouse, keyboard or haptic device; in SOFA it "
            "lets one move the scene" GZ_HINT
            "move the tool with a LinearMovementProjectiveConstraint, or from a program");
    return GRAZE_OK;
}

GZ_COMPONENT(
    device, named, "MechanicalStateController",
    "GeomagicDriver GeomagicEmulator HaplyDriver LCPForceFeedback MouseInteractor NewOmniDriver "
    "NullForceFeedback NullForceFeedbackT OmniDriver OmniDriverEmu",
    "Mouse controllers and haptic devices: accepted with a warning, and of no effect.",
    no_attributes, .role = GZ_ROLE_OTHER, .flags = GZ_ANY_ATTRIBUTES, .build = build_device);

extern const graze_component spawn_component, despawn_component;

GRAZE_PLUGIN(&gravity_component, &spawn_component, &despawn_component, &required_plugin,
             &visual_model, &visual_style, &device, &exporter);
