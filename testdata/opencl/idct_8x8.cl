// basis[k][n] = 2048 * c(k) * cos((2n + 1) k pi / 16), where c(0) = 1 / sqrt(2) and c(k) = 1 otherwise.
__constant short basis[8][8] = {
    {1448, 1448, 1448, 1448, 1448, 1448, 1448, 1448},     {2009, 1703, 1138, 400, -400, -1138, -1703, -2009},
    {1892, 784, -784, -1892, -1892, -784, 784, 1892},     {1703, -400, -2009, -1138, 1138, 2009, 400, -1703},
    {1448, -1448, -1448, 1448, 1448, -1448, -1448, 1448}, {1138, -2009, 400, 1703, -1703, -400, 2009, -1138},
    {784, -1892, 1892, -784, -784, 1892, -1892, 784},     {400, -1138, 1703, -2009, 2009, -1703, 1138, -400},
};

// The inverse DCT of one 8x8 block per work-item: first along the rows, then along the columns.
__kernel void idct_8x8(__global const short* coefficients, __global uchar* pixels, int width) {
  int corner = get_global_id(1) * 8 * width + get_global_id(0) * 8;

  short rows[8][8];  // with two fractional bits
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 8; x++) {
      int sum = 0;
      for (int k = 0; k < 8; k++) sum += coefficients[corner + y * width + k] * basis[k][x];
      rows[y][x] = (sum + 512) >> 10;
    }
  }
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 8; x++) {
      int sum = 0;
      for (int k = 0; k < 8; k++) sum += rows[k][x] * basis[k][y];
      pixels[corner + y * width + x] = convert_uchar_sat(((sum + 8192) >> 14) + 128);
    }
  }
}
