# Adds up the four rows of a row of thumbnail cells.

.function rg_orc_sum_rows_8
.dest 2 sum uint16_t
.source 1 a uint8_t
.source 1 b uint8_t
.source 1 c uint8_t
.source 1 d uint8_t
.temp 2 total
.temp 2 wide

convubw total, a
convubw wide, b
addw total, total, wide
convubw wide, c
addw total, total, wide
convubw wide, d
addw sum, total, wide


.function rg_orc_sum_rows_16
.dest 4 sum uint32_t
.source 2 a uint16_t
.source 2 b uint16_t
.source 2 c uint16_t
.source 2 d uint16_t
.temp 4 total
.temp 4 wide

convuwl total, a
convuwl wide, b
addl total, total, wide
convuwl wide, c
addl total, total, wide
convuwl wide, d
addl sum, total, wide
