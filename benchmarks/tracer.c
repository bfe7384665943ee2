/* The peer in 3D: sphere tracing on every core, with normals from four samples. */
#include <math.h>

#define HALF 1.5f

/* The same scene as `links` in surfaces.py. */
static inline float links(const float p[3]) {
    float x = p[0], y = p[1], z = p[2];
    float a = sqrtf((x + 0.4f) * (x + 0.4f) + y * y) - 0.75f;
    float b = sqrtf((x - 0.4f) * (x - 0.4f) + z * z) - 0.75f;
    float rings = fminf(sqrtf(a * a + z * z), sqrtf(b * b + y * y)) - 0.22f;
    float ball = sqrtf(x * x + (y - 0.7f) * (y - 0.7f) + z * z) - 0.45f;
    float blend = fmaxf(0.3f - fabsf(rings - ball), 0);
    return fminf(rings, ball) - blend * blend / 1.2f;
}

static inline void write_normal(const float p[3], float *normal) {
    static const float corner[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    float sum[3] = {0, 0, 0};
    for (int c = 0; c < 4; c++) {
        float q[3];
        for (int k = 0; k < 3; k++) q[k] = p[k] + 5e-4f * corner[c][k];
        float value = links(q);
        for (int k = 0; k < 3; k++) sum[k] += value * corner[c][k];
    }
    float unit = 1 / sqrtf(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
    for (int k = 0; k < 3; k++) normal[k] = sum[k] * unit;
}

/* `view` holds the eye, the ray through the top left pixel, and the steps right and down. */
void trace(const float view[4][3], int columns, int rows, float *depths, float *normals) {
#pragma omp parallel for schedule(dynamic, 4)
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            int pixel = row * columns + column;
            float ray[3], p[3], depth = 0, leave = 1e9f;
            for (int k = 0; k < 3; k++) ray[k] = view[1][k] + column * view[2][k] + row * view[3][k];
            float unit = 1 / sqrtf(ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2]);
            for (int k = 0; k < 3; k++) {
                ray[k] *= unit;
                float wall = copysignf(HALF, ray[k]);
                depth = fmaxf(depth, (-wall - view[0][k]) / ray[k]);
                leave = fminf(leave, (wall - view[0][k]) / ray[k]);
                normals[3 * pixel + k] = 0;
            }
            depths[pixel] = 1e9f;
            for (int steps = 0; steps < 300 && depth < leave; steps++) {
                for (int k = 0; k < 3; k++) p[k] = view[0][k] + depth * ray[k];
                float gap = links(p);
                depth += gap;
                if (gap < 2e-4f) {
                    depths[pixel] = depth;
                    write_normal(p, normals + 3 * pixel);
                    break;
                }
            }
        }
    }
}
