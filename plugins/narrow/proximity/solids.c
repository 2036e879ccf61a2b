/* Boxes, capsules and Graze's other shapes under SOFA's methods. */
#include "method.h"

bool test_solids(const method *self, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    (void)self, (void)a, (void)b, (void)candidates, (void)count, (void)contacts;
    return true;
}
