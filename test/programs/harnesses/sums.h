#ifdef __cplusplus
extern "C" {
#endif
int twice(int n);
void each_up_to(int last, void (*visit)(void* context), void* context);
#ifdef __cplusplus
}
#endif
