% Not a theorem: a symmetric relation need not be transitive. The answer is a model.
fof(symmetric,axiom,! [X,Y] : (near(X,Y) => near(Y,X))).
fof(transitive,conjecture,! [X,Y,Z] : ((near(X,Y) & near(Y,Z)) => near(X,Z))).
