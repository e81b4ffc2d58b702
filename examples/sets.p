% Intersection shrinks a set. The axiom about unions is not needed.
fof(subset,axiom,! [A,B] : (subset(A,B) <=> ! [X] : (in(X,A) => in(X,B)))).
fof(meet,axiom,! [A,B,X] : (in(X,meet(A,B)) <=> (in(X,A) & in(X,B)))).
fof(join,axiom,! [A,B,X] : (in(X,join(A,B)) <=> (in(X,A) | in(X,B)))).
fof(meet_shrinks,conjecture,! [A,B] : subset(meet(A,B),A)).
