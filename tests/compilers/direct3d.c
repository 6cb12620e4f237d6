// `direct3d fxc|dxc <dll> <kernel.hlsl>` compiles a kernel with the flags of wgpu's release builds.
// It prints the seconds that took, or else the compiler's errors and exits with 1.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <windows.h>

// MinGW has no dxcapi.h, so these are the parts of DXC's interfaces that are called below.
typedef struct { const void *text; SIZE_T size; UINT code_page; } DxcBuffer;
typedef struct DxcResult {
    const struct {
        void *of_IUnknown[3];
        HRESULT (*GetStatus)(struct DxcResult *, HRESULT *);
        void *GetResult;
        HRESULT (*GetErrorBuffer)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;
typedef struct DxcCompiler {
    const struct {
        void *of_IUnknown[3];
        HRESULT (*Compile)(struct DxcCompiler *, const DxcBuffer *, LPCWSTR *, UINT32, void *,
                           const GUID *, DxcResult **);
    } *methods;
} DxcCompiler;
typedef HRESULT (*DxcCreateInstance)(const GUID *, const GUID *, DxcCompiler **);

static const GUID CLSID_DxcCompiler =
    {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID IID_IDxcCompiler3 =
    {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID IID_IDxcResult =
    {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static void require(BOOL condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "could not %s (Windows error %lu)\n", what, GetLastError());
    exit(2);
}

static void *function_of(const char *dll, const char *name) {
    HMODULE library = LoadLibraryA(dll);
    require(library != NULL, "load the compiler");
    void *function = GetProcAddress(library, name);
    require(function != NULL, "find the compiler's entry point");
    return function;
}

static DxcBuffer read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "open the kernel");
    size_t size = ftell(file);
    rewind(file);
    char *text = malloc(size);
    require(text && fread(text, 1, size, file) == size, "read the kernel");
    return (DxcBuffer){text, size, CP_UTF8};
}

static HRESULT fxc(pD3DCompile compile, DxcBuffer source, ID3DBlob **errors) {
    ID3DBlob *code;
    return compile(source.text, source.size, "kernel", NULL, NULL, "main", "cs_5_1",
                   D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, errors);
}

static HRESULT dxc(DxcCreateInstance create, DxcBuffer source, ID3DBlob **errors) {
    LPCWSTR flags[] = {L"kernel", L"-E", L"main", L"-T", L"cs_6_0", L"-HV", L"2018",
                       L"-no-warnings", L"-Ges"};
    DxcCompiler *compiler;
    DxcResult *result;
    HRESULT status = create(&CLSID_DxcCompiler, &IID_IDxcCompiler3, &compiler);
    require(SUCCEEDED(status), "start DXC");
    status = compiler->methods->Compile(compiler, &source, flags, ARRAYSIZE(flags), NULL,
                                        &IID_IDxcResult, &result);
    if (FAILED(status)) return status;
    result->methods->GetStatus(result, &status);
    result->methods->GetErrorBuffer(result, errors);
    return status;
}

int main(int count, char **arguments) {
    require(count == 4, "understand the arguments");
    BOOL use_fxc = strcmp(arguments[1], "fxc") == 0;
    void *function = function_of(arguments[2], use_fxc ? "D3DCompile" : "DxcCreateInstance");
    DxcBuffer source = read_file(arguments[3]);

    ID3DBlob *errors = NULL;
    clock_t start = clock();
    HRESULT status = use_fxc ? fxc(function, source, &errors) : dxc(function, source, &errors);
    if (SUCCEEDED(status)) {
        printf("%.2f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
        return 0;
    }
    fprintf(stderr, "HRESULT 0x%08lx\n", status);
    if (errors) {
        int length = ID3D10Blob_GetBufferSize(errors);
        fprintf(stderr, "%.*s\n", length, (char *)ID3D10Blob_GetBufferPointer(errors));
    }
    return 1;
}
