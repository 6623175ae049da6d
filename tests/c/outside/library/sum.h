unsigned sum_up_to(unsigned last);
