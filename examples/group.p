% A group in which every element is its own inverse is commutative.
fof(associative,axiom,! [X,Y,Z] : times(times(X,Y),Z) = times(X,times(Y,Z))).
fof(left_unit,axiom,! [X] : times(unit,X) = X).
fof(right_unit,axiom,! [X] : times(X,unit) = X).
fof(involution,axiom,! [X] : times(X,X) = unit).
fof(commutative,conjecture,! [X,Y] : times(X,Y) = times(Y,X)).
