"""The SMT-LIB language, which cvc5 reads."""
