"""Operations that change recordings. Each returns planned changes; none writes."""
