#include "spline/cells.h"

#include <math.h>
#include <string.h>

static size_t row_at(const nf_kd_tree *parted, size_t place) {
    return parted->source ? parted->source[place] : place;
}

/* Measured from a corner of the leaf, so that ties give their own x exactly. */
static void find_centre(const nf_spline *spline, const nf_kd_tree *parted, const nf_kd_node *leaf,
                        nf_spline_cell *cell) {
    double weighted = 0, squares = 0;
    for (size_t i = leaf->begin; i < leaf->end; i++) {
        size_t row = row_at(parted, i);
        if (spline->w[row] == 0)
            continue;
        cell->weight += spline->w[row];
        cell->mean += spline->w[row] * nf_spline_y(spline, row);
        for (int axis = 0; axis < parted->axes; axis++)
            cell->x[axis] += spline->w[row] * (parted->x[axis][i] - leaf->box.low[axis]);
        weighted += spline->w[row] * nf_relative_variance(spline, row);
        squares += spline->w[row] * spline->w[row] * nf_relative_variance(spline, row);
        cell->scatter_df++;
    }
    for (int axis = 0; axis < parted->axes; axis++)
        cell->x[axis] = leaf->box.low[axis] + cell->x[axis] / cell->weight;
    cell->mean /= cell->weight;
    cell->variance = squares / cell->weight / cell->weight;
    cell->scatter = weighted - squares / cell->weight;
    /* A row that outweighs the rest leaves them nothing to scatter about. */
    cell->scatter_df = cell->scatter > 1e-9 * weighted ? cell->scatter_df - 1 : 0;
}

static void sum_scatter(const nf_spline *spline, const nf_kd_tree *parted, const nf_kd_node *leaf,
                        nf_spline_cell *cell) {
    const nf_spline_data *data = spline->data;
    double per_x[NF_AXES], offset[NF_AXES];
    for (int axis = 0; axis < NF_AXES; axis++)
        per_x[axis] = 1 / data->unit[axis];
    for (size_t i = leaf->begin; i < leaf->end; i++) {
        size_t row = row_at(parted, i);
        if (spline->w[row] == 0)
            continue;
        double y = nf_spline_y(spline, row) - cell->mean;
        cell->yy += spline->w[row] * y * y;
        for (int a = 0; a < parted->axes; a++) {
            offset[a] = (parted->x[a][i] - cell->x[a]) * per_x[a];
            cell->xy[a] += spline->w[row] * offset[a] * y;
            for (int b = 0; b <= a; b++)
                cell->xx[a][b] += spline->w[row] * offset[a] * offset[b];
        }
    }
}

/* The rows' own tree serves as long as it is fine enough and of about the right shape. */
static nf_code part_rows(nf_run *run, size_t size, const double unit[NF_AXES], nf_spline *spline) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    nf_kd_tree *parted = &spline->parted;
    if (!parted->source) {
        *parted = *rows, parted->source = NULL;
        if (size >= rows->leaf_size && !nf_shapes_differ(spline->data->tree_unit, unit, rows->axes))
            return NF_OK;
        NF_TRY(nf_kd_allocate(run, rows->axes, rows->n, parted));
        for (int axis = 0; axis < rows->axes; axis++)
            memcpy(parted->x[axis], rows->x[axis], rows->n * sizeof(double));
        for (size_t i = 0; i < rows->n; i++)
            parted->source[i] = (uint32_t)i;
    }
    parted->leaf_size = size;
    return nf_kd_build(run, unit, parted);
}

/* A leaf of no weight joins the cell before it. */
static nf_code pool_leaves(nf_run *run, size_t size, nf_spline *spline, size_t *count) {
    const nf_kd_tree *parted = &spline->parted;
    const nf_kd_node **leaves;
    size_t leaf_count = 0;
    NF_TRY(nf_kd_cut(run, parted, size, &leaves, &leaf_count));
    NF_NEW(run, spline->cells, leaf_count);
    *count = 0;
    for (const nf_kd_node **leaf = leaves; leaf < leaves + leaf_count; leaf++) {
        nf_spline_cell cell = {0};
        find_centre(spline, parted, *leaf, &cell);
        if (cell.weight > 0) {
            sum_scatter(spline, parted, *leaf, &cell);
            spline->cells[(*count)++] = cell;
        }
        for (size_t i = (*leaf)->begin; i < (*leaf)->end; i++)
            spline->cell_of[row_at(parted, i)] = (uint32_t)(NF_MAX(*count, 1) - 1);
    }
    return NF_OK;
}

static nf_code order_cells(nf_run *run, size_t count, const double unit[NF_AXES],
                           nf_spline *spline) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    const nf_spline_cell *pooled = spline->cells;
    nf_kd_tree *centres = &spline->centres;
    NF_TRY(nf_kd_allocate(run, rows->axes, count, centres));
    for (size_t i = 0; i < count; i++) {
        centres->source[i] = (uint32_t)i;
        for (int axis = 0; axis < rows->axes; axis++)
            centres->x[axis][i] = pooled[i].x[axis];
    }
    NF_TRY(nf_kd_build(run, unit, centres));
    uint32_t *place;
    NF_NEW(run, place, count);
    NF_NEW(run, spline->cells, count);
    for (size_t i = 0; i < count; i++) {
        spline->cells[i] = pooled[centres->source[i]];
        place[centres->source[i]] = (uint32_t)i;
    }
    for (size_t row = 0; row < rows->n; row++)
        spline->cell_of[row] = place[spline->cell_of[row]];
    return NF_OK;
}

static nf_code cut_blocks(nf_run *run, nf_spline *spline) {
    const nf_kd_node **nodes;
    NF_TRY(nf_kd_cut(run, &spline->centres, NF_BLOCK_CELLS, &nodes, &spline->block_count));
    NF_NEW(run, spline->blocks, spline->block_count);
    for (size_t index = 0; index < spline->block_count; index++) {
        size_t begin = nodes[index]->begin, count = nf_kd_size(nodes[index]);
        nf_spline_block *block = &spline->blocks[index];
        *block = (nf_spline_block){.begin = begin, .count = count};
        for (size_t i = begin; i < begin + count; i++)
            spline->cells[i].block = index;
        if (!spline->data->clusters)
            continue;
        size_t stride = (count + NF_OVERREAD - 1) / NF_OVERREAD * NF_OVERREAD;
        block->shared = (nf_matrix){NULL, count, stride};
        NF_NEW(run, block->shared.values, count * stride);
        memset(block->shared.values, 0, count * stride * sizeof(double));
    }
    return NF_OK;
}

/* A cluster's effect enters each cell's mean with a load, in the cell's own deviations. */
static void add_cluster(const nf_spline *spline, size_t cluster, double *load, uint32_t *met) {
    const nf_groups *clusters = spline->data->clusters;
    size_t count = 0;
    for (size_t i = clusters->first[cluster]; i < clusters->first[cluster + 1]; i++) {
        uint32_t row = clusters->members[i], index = spline->cell_of[row];
        const nf_spline_cell *cell = &spline->cells[index];
        double added = spline->w[row] / cell->weight *
                       sqrt(nf_relative_variance(spline, row) / cell->variance);
        if (added > 0 && load[index] == 0)
            met[count++] = index;
        load[index] += added;
    }
    for (size_t i = 0; i < count; i++) {
        const nf_spline_block *block = &spline->blocks[spline->cells[met[i]].block];
        double *row = nf_matrix_row(block->shared, met[i] - block->begin);
        for (size_t j = 0; j < count; j++)
            if (met[j] - block->begin < block->count)
                row[met[j] - block->begin] += load[met[i]] * load[met[j]];
    }
    for (size_t i = 0; i < count; i++)
        load[met[i]] = 0;
}

static nf_code relate_clusters(nf_run *run, nf_spline *spline) {
    double *load;
    uint32_t *met;
    NF_NEW(run, load, spline->centres.n);
    NF_NEW(run, met, spline->centres.n);
    memset(load, 0, spline->centres.n * sizeof *load);
    for (size_t cluster = 0; cluster < spline->data->clusters->count; cluster++)
        add_cluster(spline, cluster, load, met);
    for (size_t i = 0; i < spline->centres.n; i++) {
        nf_spline_cell *cell = &spline->cells[i];
        const nf_spline_block *block = &spline->blocks[cell->block];
        double design_effect = nf_matrix_row(block->shared, i - block->begin)[i - block->begin];
        if (cell->scatter_df > 0)
            cell->mixing =
                fmax(0, 1 - (design_effect - 1) * cell->weight * cell->variance / cell->scatter);
    }
    return NF_OK;
}

nf_code nf_pool_spline(nf_run *run, size_t size, const double unit[NF_AXES], nf_spline *spline) {
    size_t count = 0;
    NF_NEW(run, spline->cell_of, spline->data->rows.tree.n);
    NF_TRY(part_rows(run, size, unit, spline));
    NF_TRY(pool_leaves(run, size, spline, &count));
    NF_TRY(order_cells(run, count, unit, spline));
    NF_TRY(cut_blocks(run, spline));
    return spline->data->clusters ? relate_clusters(run, spline) : NF_OK;
}
