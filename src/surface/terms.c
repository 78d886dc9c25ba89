#include "surface/terms.h"

/* The place of the product of two monomials in the nested order of those up to `order`. */
static uint8_t nested_place(int axes, int order, const int one[NF_AXES], const int other[NF_AXES]) {
    int place = 0;
    for (int axis = axes - 1; axis > 0; axis--)
        for (int power = 0; power < one[axis] + other[axis]; power++, order--)
            place += NF_TERM_COUNT(axis, order);
    return (uint8_t)(place + one[0] + other[0]);
}

void nf_list_terms(int axes, int degree, unsigned dropped_squares, nf_terms *terms) {
    *terms = (nf_terms){.axes = axes, .degree = degree, .complete = !dropped_squares, .up_to = {1}};
    int powers[NF_SURFACE_TERMS][NF_AXES] = {{0}};
    int count = 1;
    for (int level = 1; level <= degree; level++) {
        for (int parent = level > 1 ? terms->up_to[level - 2] : 0; parent < terms->up_to[level - 1];
             parent++) {
            for (int axis = terms->axis[parent]; axis < axes; axis++) {
                if (powers[parent][axis] == 1 && dropped_squares >> axis & 1)
                    continue;
                for (int other = 0; other < axes; other++)
                    powers[count][other] = powers[parent][other] + (other == axis);
                terms->parent[count] = (uint8_t)parent;
                terms->axis[count++] = (uint8_t)axis;
            }
        }
        terms->up_to[level] = count;
    }
    terms->count = count;
    for (int j = 0; j < count; j++) {
        terms->nested[j] = nested_place(axes, degree, powers[j], powers[0]);
        for (int k = 0; k < count; k++)
            terms->moment[j][k] = nested_place(axes, 2 * degree, powers[j], powers[k]);
    }
}
