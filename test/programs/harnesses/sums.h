#ifdef __cplusplus
extern "C" {
#endif
int twice(int n);
void start_sum(const char* name);
void each_up_to(int last, void (*visit)(void* context), void* context);
#ifdef __cplusplus
}
#endif
