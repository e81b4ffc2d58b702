% The midpoint of a binary search stays inside its bounds.
tff(middle_type,type,middle: ($int * $int) > $int).
tff(middle,axiom,
    ! [L: $int,H: $int] : middle(L,H) = $sum(L,$quotient_e($difference(H,L),2))).
tff(inside,conjecture,
    ! [L: $int,H: $int] : ($less(L,H) => ($lesseq(L,middle(L,H)) & $less(middle(L,H),H)))).
