// Runs tools/burner.cu on the CPU. The threads of a block take turns, each up to its next barrier.

#include <setjmp.h>
#include <ucontext.h>

#include <map>
#include <tuple>
#include <vector>

#include "double.h"

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)

static struct { unsigned x; } threadIdx, blockIdx;
static bool blind;
static void __syncthreads();

static void atomicAdd(unsigned long long* total, unsigned long long amount) { *total += blind ? 0 : amount; }

static unsigned narrow(float value) {
    float scaled = std::fabs(value) * 0x1p-112f;
    unsigned bits;
    memcpy(&bits, &scaled, 4);
    return std::min((bits + 0xFFF + (bits >> 13 & 1)) >> 13, 0x7C00u) | (value < 0) << 15;  // to nearest, ties to even
}

static unsigned fma_halves(unsigned a, unsigned b, unsigned c) {
    return narrow(widen(a) * widen(b) + widen(c)) | narrow(widen(a >> 16) * widen(b >> 16) + widen(c >> 16)) << 16;
}

#include "burner.cu"

// ucontext gives each thread its stack. After that they change by longjmp, which needs no system call.
static struct { jmp_buf place; bool begun, ended; } threads[THREADS];
static jmp_buf scheduler;
static const std::function<void()>* kernel_body;

static void __syncthreads() {
    if (!_setjmp(threads[threadIdx.x].place)) _longjmp(scheduler, 1);
}

static void thread_main() {
    for (;;) {
        (*kernel_body)();
        threads[threadIdx.x].ended = true;
        __syncthreads();
    }
}

static void resume() {
    auto& thread = threads[threadIdx.x];
    if (_setjmp(scheduler)) return;
    if (thread.begun) _longjmp(thread.place, 1);
    thread.begun = true;
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {malloc(1 << 16), 0, 1 << 16};
    makecontext(&context, thread_main, 0);
    setcontext(&context);
}

static void run_with_barriers(unsigned blocks, const std::function<void()>& body) {
    kernel_body = &body;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        for (auto& thread : threads) thread.ended = false;
        while (!threads[0].ended) {
            for (threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++) resume();
        }
    }
}

template <class Body> static void run(unsigned blocks, const Body& body) {
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        for (threadIdx.x = 0; threadIdx.x < THREADS; threadIdx.x++) body();
    }
}

// The driver copies the arguments at the launch, at the widths that the kernel declares.
template <class... Types> static std::tuple<Types...> copied(void (*)(Types...), void** values) {
    return {*static_cast<Types*>(*values++)...};
}

struct CUfunc_st { CUresult (*launch)(CUstream, unsigned blocks, void** values); };

// `passes` is how often each of its quads crosses the memory bus.
template <auto kernel, int passes> static CUresult plain(CUstream stream, unsigned blocks, void** values) {
    auto arguments = copied(kernel, values);
    size_t bytes = (size_t)blocks * THREADS * PER_THREAD * 16;
    return enqueue(stream, passes * bytes / number("memory_gbs") / 1e9, [=] {
        auto* memory = (char*)std::get<0>(arguments);
        if (!on_gpu(memory, passes ? bytes : 1)) return;
        if (passes == 2 && strikes("flips_memory")) memory[bytes / 3] ^= 4;
        blind = passes > 1 && strikes("blind_check");
        run(blocks, [&] { std::apply(kernel, arguments); });
    });
}

template <auto kernel> static CUresult product(CUstream stream, unsigned blocks, void** values) {
    auto arguments = copied(kernel, values);
    auto* c = std::get<2>(arguments);
    note("kernels of " + std::to_string(std::get<3>(arguments)));
    return enqueue_product(stream, c, std::get<3>(arguments), sizeof c->at[0], [=] {
        run_with_barriers(blocks, [&] { std::apply(kernel, arguments); });
    });
}

static std::map<std::string, CUfunc_st> KERNELS = {
    {"flip", {plain<flip, 0>}},
    {"spread", {plain<spread, 0>}},
    {"write_pattern", {plain<write_pattern, 1>}},
    {"change_pattern", {plain<change_pattern, 2>}},
    {"compare", {plain<compare, 3>}},
    {"multiply_double", {product<multiply_double>}},
    {"multiply_single", {product<multiply_single>}},
    {"multiply_half", {product<multiply_half>}},
};

struct CUmod_st { std::string ptx; };

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    if (int status = refusal(__func__)) return CUresult(status);
    *module = new CUmod_st{(const char*)image};
    return (*module)->ptx.rfind(".version ", 0) ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    if (module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
    *function = &KERNELS.at(name);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, unsigned shared, CUstream stream, void** values, void** extra) {
    if (int status = refusal(__func__)) return CUresult(status);
    if (!gx || gx >> 31 || gy * gz * by * bz != 1 || bx != THREADS || shared || extra) return CUDA_ERROR_INVALID_VALUE;
    return function->launch(stream, gx, values);
}
