/* A Windows program that runs the Linux program of its own name: copied to git.exe, it is git.
 *
 * Wine cannot hand its pipes to a Linux program. So host.sh, which WINE_HOST_SCRIPT names, connects
 * back over loopback, and this copies between those connections and its own streams.
 */
#include <winsock2.h>

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { INPUT_STREAM, OUTPUT_STREAM, ERROR_STREAM, LIFELINE, CONNECTIONS };
enum { BUFFER = 1 << 16, CANNOT_RUN = 125 };

static SOCKET connections[CONNECTIONS];

static char *utf8(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *converted = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, converted, size, NULL, NULL);
    return converted;
}

static DWORD WINAPI run_script(void *arguments) {
    typedef LONG(WINAPI * Spawn)(char **arguments, int wait);
    Spawn spawn = (Spawn)(void (*)(void))GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    LONG code = spawn ? spawn(arguments, 1) : -1;
    if (code < 0) ExitProcess(CANNOT_RUN);
    return code;
}

static DWORD WINAPI copy_input(void *unused) {
    (void)unused;
    char buffer[BUFFER];
    DWORD size;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), buffer, BUFFER, &size, NULL) && size > 0)
        send(connections[INPUT_STREAM], buffer, (int)size, 0);
    return shutdown(connections[INPUT_STREAM], SD_SEND);
}

static void copy_out(SOCKET from, DWORD stream) {
    char buffer[BUFFER];
    DWORD written;
    for (int size; (size = recv(from, buffer, BUFFER, 0)) > 0;)
        WriteFile(GetStdHandle(stream), buffer, size, &written, NULL);
}

static DWORD WINAPI copy_errors(void *unused) {
    (void)unused;
    copy_out(connections[ERROR_STREAM], STD_ERROR_HANDLE);
    return 0;
}

int wmain(int argc, wchar_t **argv, wchar_t **environment) {
    WSADATA sockets;
    WSAStartup(MAKEWORD(2, 2), &sockets);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int length = sizeof address;
    SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, length) || listen(listener, CONNECTIONS) ||
        getsockname(listener, (struct sockaddr *)&address, &length))
        ExitProcess(CANNOT_RUN);

    char port[8];
    wchar_t folder[4096], program[MAX_PATH];
    snprintf(port, sizeof port, "%u", ntohs(address.sin_port));
    GetCurrentDirectoryW(ARRAYSIZE(folder), folder);
    GetModuleFileNameW(NULL, program, ARRAYSIZE(program));
    char *arguments[4096] = {"bash", getenv("WINE_HOST_SCRIPT"), port, utf8(folder), utf8(program)};
    size_t count = 5;
    for (; *environment && count < 100; environment++)
        if (wcsncmp(*environment, L"GIT_", 4) == 0 || wcsncmp(*environment, L"ASSETDB_", 8) == 0)
            arguments[count++] = utf8(*environment);
    arguments[count++] = "--";
    if (count + argc >= ARRAYSIZE(arguments)) ExitProcess(CANNOT_RUN);
    for (int i = 1; i < argc; i++)
        arguments[count++] = utf8(argv[i]);

    HANDLE script = CreateThread(NULL, 0, run_script, arguments, 0, NULL);
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i] = accept(listener, NULL, NULL);
    closesocket(listener);
    CloseHandle(CreateThread(NULL, 0, copy_input, NULL, 0, NULL));
    HANDLE errors = CreateThread(NULL, 0, copy_errors, NULL, 0, NULL);
    copy_out(connections[OUTPUT_STREAM], STD_OUTPUT_HANDLE);
    WaitForSingleObject(errors, INFINITE);
    WaitForSingleObject(script, INFINITE);
    DWORD code;
    GetExitCodeThread(script, &code);
    ExitProcess(code);
}
