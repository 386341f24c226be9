/* Runs `python -I -B -m bayesdesk ARGUMENTS` with the bundled Python.
 *
 * Python is loaded into this process, so the taskbar shows BayesDesk and can pin it.
 * RUNTIME is Python's folder, relative to this program's. */

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define LONGEST_PATH 32768

typedef int (*PythonMain)(int, wchar_t **);

static PythonMain load_python(void) {
    static wchar_t relative[LONGEST_PATH + 64], path[LONGEST_PATH + 64];
    if (!GetModuleFileNameW(NULL, relative, LONGEST_PATH)) return NULL;
    wcscpy(wcsrchr(relative, L'\\') + 1, RUNTIME);
    if (!GetFullPathNameW(relative, LONGEST_PATH, path, NULL)) return NULL;
    SetDllDirectoryW(path); /* also stops libraries being loaded from the current folder */
    HMODULE python = LoadLibraryW(wcscat(path, L"\\python311.dll"));
    return python ? (PythonMain)(void *)GetProcAddress(python, "Py_Main") : NULL;
}

int wmain(int count, wchar_t **given) {
    PythonMain python = load_python();
    if (!python) {
        const char *message = "BayesDesk cannot find its own files. If it came as a zip file, "
                              "extract all of it first. Otherwise, install it again.";
#ifdef CONSOLE
        fprintf(stderr, "%s\n", message);
#else
        MessageBoxA(NULL, message, "BayesDesk", MB_ICONERROR);
#endif
        return 1;
    }
    wchar_t *options[] = {L"-I", L"-B", L"-m", L"bayesdesk"};
    int added = ARRAYSIZE(options);
    wchar_t **arguments = calloc(count + added + 1, sizeof *arguments);
    if (!arguments) return 1;
    arguments[0] = given[0];
    for (int i = 0; i < added; i++) arguments[1 + i] = options[i];
    for (int i = 1; i < count; i++) arguments[added + i] = given[i];
    return python(count + added, arguments);
}
