/* The thumbnail on the CPU: ORC adds up each cell's rows, and plain C picks out its columns. */
#include "sampler.h"

#include "../pixel/colour.h"
#include "sums.h"

enum {
    TAPS = RG_THUMB * RG_CELL_COLUMNS,
    CHUNK_CELLS = 8, /* summed at a time, which bounds the scratch row */
    CHUNK_BYTES = (RG_MAX_SIDE / RG_THUMB * CHUNK_CELLS / 2 + 1) * RG_MAX_BLOCK_BYTES,
};

typedef union {
    uint16_t of_bytes[CHUNK_BYTES];
    uint32_t of_shorts[CHUNK_BYTES / 2];
} RowSums;

static void sum_rows(RowSums *sums, const RgFrame *frame, int plane, int cell_row, int start,
                     int end)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const void *row[RG_CELL_ROWS];

    for (int i = 0; i < RG_CELL_ROWS; i++)
        row[i] = rg_lattice_row(layout, frame, plane, cell_row * RG_CELL_ROWS + i) + start;
    if (rg_sample_bytes(layout) == 1)
        rg_orc_sum_rows_8(sums->of_bytes, row[0], row[1], row[2], row[3], end - start);
    else
        rg_orc_sum_rows_16(sums->of_shorts, row[0], row[1], row[2], row[3], (end - start) / 2);
}

static float sum_columns(const RowSums *sums, int sample_bytes, const int *offset, int start)
{
    uint32_t sum = 0;

    if (sample_bytes == 1) {
        UNROLLED_FOR (i, RG_CELL_COLUMNS)
            sum += sums->of_bytes[offset[i] - start];
    } else {
        UNROLLED_FOR (i, RG_CELL_COLUMNS)
            sum += sums->of_shorts[(unsigned)(offset[i] - start) / 2];
    }
    return (float)sum;
}

/* Adds up CHUNK_CELLS cells of a row, from the lattice's column `tap` on. */
static void sum_chunk(float sum[CHUNK_CELLS][3], const RgFrame *frame, int offset[3][TAPS],
                      int cell_row, int tap)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const int first = rg_lattice(tap, TAPS, frame->width);
    const int last = rg_lattice(tap + CHUNK_CELLS * RG_CELL_COLUMNS - 1, TAPS, frame->width);
    RowSums sums;

    for (int plane = 0; plane < 3 && layout->block_bytes[plane]; plane++) {
        const int start = first / 2 * layout->block_bytes[plane];
        sum_rows(&sums, frame, plane, cell_row, start, rg_row_bytes(layout, plane, last + 1));
        for (int c = 0; c < rg_components(layout); c++)
            for (int cell = 0; cell < CHUNK_CELLS && layout->component[c].plane == plane; cell++)
                sum[cell][c] = sum_columns(&sums, rg_sample_bytes(layout),
                                           &offset[c][tap + cell * RG_CELL_COLUMNS], start);
    }
}

void rg_make_thumbnail(RgThumbnail *thumbnail, const RgFrame *frame)
{
    const RgLayout layout = rg_layouts[frame->layout];
    const RgConversion conversion = rg_conversion(&frame->coding);
    int offset[3][TAPS];

    for (int c = 0; c < rg_components(&layout); c++)
        for (int tap = 0; tap < TAPS; tap++)
            offset[c][tap] = rg_sample_offset(&layout, c, rg_lattice(tap, TAPS, frame->width));

    for (int cell = 0; cell < RG_THUMB_CELLS; cell += CHUNK_CELLS) {
        float sum[CHUNK_CELLS][3] = {{0}};
        sum_chunk(sum, frame, offset, cell / RG_THUMB, cell % RG_THUMB * RG_CELL_COLUMNS);
        for (int i = 0; i < CHUNK_CELLS; i++) {
            UNROLLED_FOR (c, 3)
                sum[i][c] = rg_cell_mean(&layout, sum[i][c]);
            rg_decode(layout.model, &conversion, sum[i], thumbnail->rgb[cell + i]);
        }
    }
}

void rg_look_between_bars(RgThumbnails *thumbnails, const RgFrame *frame)
{
    thumbnails->bars = rg_bars_find(&thumbnails->whole);
    if (rg_has_bars(thumbnails->bars)) {
        const RgFrame inner = rg_between_bars(&rg_layouts[frame->layout], frame, thumbnails->bars);
        rg_make_thumbnail(&thumbnails->between_bars, &inner);
    }
}
