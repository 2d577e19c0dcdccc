#include "included.clh"

kernel void on_disk(global int* a) {
    int unused = a[110];
}

kernel void including(global int* a) {
    int unused = element(a);
}
