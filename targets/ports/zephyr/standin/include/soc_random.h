#ifndef STANDIN_SOC_RANDOM_H
#define STANDIN_SOC_RANDOM_H

void soc_random_enable(void);
void soc_random_disable(void);

#endif
