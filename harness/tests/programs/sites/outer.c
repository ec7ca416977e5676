/* A library that is built on another. */
int inner_step(void);

int outer_step(void)
{
    return -inner_step();
}
