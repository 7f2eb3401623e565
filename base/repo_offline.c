/*
 * Where libgit2 is built on Mbed TLS, as in Debian 12, git_libgit2_init parses every certificate of
 * the system, and no option stops it. That is three quarters of the instructions of a hook's
 * import. debrief opens no connection, so this stands in for the function that loads them: the
 * dynamic linker prefers a program's own definition. No server is then trusted. Any other libgit2
 * never calls it, and a static link takes the real one.
 */
struct mbedtls_x509_crt;

int mbedtls_x509_crt_parse_file(struct mbedtls_x509_crt *chain, const char *path);

__attribute__((weak)) int mbedtls_x509_crt_parse_file(struct mbedtls_x509_crt *chain,
                                                      const char *path)
{
    (void)chain;
    (void)path;
    return 0;
}
