// The C API: a fused bias and relu, a softmax, and an error. It runs on the host executor, so that
// it needs no CUDA calls of its own; for a GPU, pass a stream and tensors of kDLCUDA.

#include <csl/csl.h>
#include <stdio.h>
#include <stdlib.h>

static void check(csl_status status) {
  if (status != CSL_OK) {
    fprintf(stderr, "%s\n", csl_last_error());
    exit(EXIT_FAILURE);
  }
}

static DLTensor floats(void* data, int32_t rank, int64_t* shape) {
  const DLTensor tensor = {data, {kDLCPU, 0}, rank, {kDLFloat, 32, 1}, shape, NULL, 0};
  return tensor;
}

int main(void) {
  float scores[2][2] = {{-3, 1}, {2, 4}};
  float offsets[2] = {1, -1};
  int64_t shape[] = {2, 2};
  const DLTensor x = floats(scores, 2, shape);
  const DLTensor bias = floats(offsets, 1, shape + 1);

  csl_chain* chain = NULL;
  check(csl_chain_create(&chain, &x));
  check(csl_chain_add(chain, csl_tensor(&bias)));
  check(csl_chain_relu(chain));
  check(csl_evaluate(CSL_HOST, &x, chain));
  csl_chain_destroy(chain);

  check(csl_softmax(CSL_HOST, &x, &x, -1, NULL));
  printf("csl %s: %g %g, %g %g\n", csl_version(), scores[0][0], scores[0][1], scores[1][0],
         scores[1][1]);

  const csl_status refusal = csl_relu(CSL_HOST, &bias, &x);
  printf("A bad call gives status %d: %s\n", (int)refusal, csl_last_error());
  return scores[0][0] == 0.5F && scores[1][1] == 0.5F && refusal == CSL_SHAPE_MISMATCH ? 0 : 1;
}
