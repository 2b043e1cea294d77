/* The thumbnail on the CPU: ORC adds up each cell's rows, and plain C picks out its columns. */
#include "sampler.h"

#include "../pixel/colour.h"
#include "sums.h"

constexpr int TAPS = RG_THUMB * RG_CELL_COLUMNS;
constexpr int CHUNK_CELLS = 8; /* of a row, summed at a time, which bounds the scratch rows */
constexpr int CHUNK_ROWS = 4;  /* of cells, which share the reading of the columns' offsets */
constexpr int CHUNK = CHUNK_CELLS * CHUNK_ROWS;
constexpr int CHUNK_BYTES = (RG_MAX_SIDE / RG_THUMB * CHUNK_CELLS / 2 + 1) * RG_MAX_BLOCK_BYTES;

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

RG_INLINE void sum_columns(float column[CHUNK_ROWS], const RowSums sums[CHUNK_ROWS],
                           int sample_bytes, const int *offset, int start)
{
    uint32_t sum[CHUNK_ROWS] = {0};

    UNROLLED_FOR (i, RG_CELL_COLUMNS) {
        const size_t byte = (size_t)(offset[i] - start);
        UNROLLED_FOR (row, CHUNK_ROWS)
            sum[row] +=
                sample_bytes == 1 ? sums[row].of_bytes[byte] : sums[row].of_shorts[byte / 2];
    }
    UNROLLED_FOR (row, CHUNK_ROWS)
        column[row] = (float)(int)sum[row];
}

/* Adds up a chunk of cells, column by column, from the row of cells `top` and the lattice's column
 * `tap` on. */
static void sum_chunk(float sum[3][CHUNK], const RgFrame *frame, int offset[3][TAPS], int top,
                      int tap)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const int first = rg_lattice(tap, TAPS, frame->width);
    const int last = rg_lattice(tap + CHUNK_CELLS * RG_CELL_COLUMNS - 1, TAPS, frame->width);
    RowSums sums[CHUNK_ROWS];

    for (int plane = 0; plane < 3 && layout->block_bytes[plane]; plane++) {
        const int start = first / 2 * layout->block_bytes[plane];
        for (int row = 0; row < CHUNK_ROWS; row++)
            sum_rows(&sums[row], frame, plane, top + row, start,
                     rg_row_bytes(layout, plane, last + 1));
        for (int c = 0; c < rg_components(layout); c++) {
            for (int cell = 0; cell < CHUNK_CELLS && layout->component[c].plane == plane; cell++) {
                const int *taps = &offset[c][tap + cell * RG_CELL_COLUMNS];
                float *column = &sum[c][(ptrdiff_t)cell * CHUNK_ROWS];
                if (rg_sample_bytes(layout) == 1)
                    sum_columns(column, sums, 1, taps, start);
                else
                    sum_columns(column, sums, 2, taps, start);
            }
        }
    }
}

/* From sums to colours, in planes so that the compiler can use vectors. */
static void decode_chunk(float chunk[restrict 3][CHUNK], RgLayout layout, RgConversion conversion)
{
    for (int i = 0; i < CHUNK; i++) {
        float mean[3], rgb[3];

        UNROLLED_FOR (c, 3)
            mean[c] = rg_cell_mean(&layout, chunk[c][i]);
        rg_decode(layout.model, &conversion, mean, rgb);
        UNROLLED_FOR (c, 3)
            chunk[c][i] = rgb[c];
    }
}

void rg_make_thumbnail(RgThumbnail *thumbnail, const RgFrame *frame)
{
    const RgLayout layout = rg_layouts[frame->layout];
    const RgConversion conversion = rg_conversion(&frame->coding);
    int offset[3][TAPS];
    float chunk[3][CHUNK] = {0};

    for (int c = 0; c < rg_components(&layout); c++)
        for (int tap = 0; tap < TAPS; tap++)
            offset[c][tap] = rg_sample_offset(&layout, c, rg_lattice(tap, TAPS, frame->width));

    for (int top = 0; top < RG_THUMB; top += CHUNK_ROWS) {
        for (int left = 0; left < RG_THUMB; left += CHUNK_CELLS) {
            sum_chunk(chunk, frame, offset, top, left * RG_CELL_COLUMNS);
            decode_chunk(chunk, layout, conversion);
            UNROLLED_FOR (i, CHUNK) {
                const int cell = (top + i % CHUNK_ROWS) * RG_THUMB + left + i / CHUNK_ROWS;
                UNROLLED_FOR (c, 3)
                    thumbnail->rgb[cell][c] = chunk[c][i];
            }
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
