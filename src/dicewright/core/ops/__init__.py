"""Operations that build a distribution from other distributions."""
