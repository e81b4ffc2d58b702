(* Lemmas for coqhammer.py, which puts its attempt before each Abort. None may use another. *)
Require Import Arith Bool List Permutation.
Import ListNotations.

(* Lists *)
Goal forall A (l m : list A), length (rev (l ++ m)) = length l + length m. Abort.
Goal forall A (l m : list A), length (l ++ m) = length (m ++ l). Abort.
Goal forall A (l m : list A), rev (rev l ++ rev m) = m ++ l. Abort.
Goal forall A (l m : list A), rev l = rev m -> l = m. Abort.
Goal forall A B (f : A -> B) l, length (rev (map f l)) = length l. Abort.
Goal forall A B (f : A -> B) l m, map f (rev (l ++ m)) = map f (rev m) ++ map f (rev l). Abort.
Goal forall A (x : A) l m, In x (l ++ m) -> In x (m ++ l). Abort.
Goal forall A (x : A) l m, In x l -> In x (rev (m ++ l)). Abort.
Goal forall A B (f : A -> B) x l m, In x m -> In (f x) (map f (l ++ m)). Abort.
Goal forall A (l : list A), length (rev l) = 0 -> l = []. Abort.
Goal forall A (l m : list A), l ++ m = [] -> rev m = []. Abort.
Goal forall A (l m : list A), length l <= length (m ++ l). Abort.
Goal forall A n (l : list A), length (firstn n l) + length (skipn n l) = length l. Abort.
Goal forall A n (x : A) l, In x (firstn n l) -> In x l. Abort.
Goal forall A (x : A) n m, length (repeat x n ++ repeat x m) = n + m. Abort.
Goal forall A (p : A -> bool) x l, In x (filter p (rev l)) -> p x = true. Abort.
Goal forall A (l m k : list A), incl l m -> incl l (k ++ m ++ k). Abort.
Goal forall A (x : A) l, NoDup (x :: l) -> ~ In x (rev l). Abort.
Goal forall A (l : list A), NoDup (rev l) -> NoDup l. Abort.
Goal forall n k, length (rev (seq k n)) = n. Abort.
Goal forall n k i, In i (seq k n) -> k < S i. Abort.
Goal forall A (l : list A), nth_error (rev l) (length l) = None. Abort.

(* Permutations *)
Goal forall A (l m : list A), Permutation (rev l) m -> Permutation m l. Abort.
Goal forall A (l m : list A), Permutation l m -> length (rev l) = length m. Abort.
Goal forall A (l m : list A), Permutation (rev (l ++ m)) (m ++ l). Abort.
Goal forall A (x : A) l m, Permutation l m -> In x m -> In x (rev l). Abort.
Goal forall A B (f : A -> B) l, Permutation (map f l) (map f (rev l)). Abort.
Goal forall A (l m : list A), Permutation (l ++ m) [] -> l = []. Abort.

(* Natural numbers *)
Goal forall a b c, a + b + c = c + (b + a). Abort.
Goal forall a b c, a * (b + c) = c * a + b * a. Abort.
Goal forall a b c, a <= b -> c * a <= c * S b. Abort.
Goal forall a b, a + b - a = b * 1. Abort.
Goal forall a b, Nat.min a b <= Nat.max b a. Abort.
Goal forall a b c, Nat.max a b <= c -> Nat.min b a <= c. Abort.
Goal forall a b, Nat.max a b + Nat.min a b = a + b. Abort.
Goal forall a b, a * b = 0 -> a <> 0 -> b + b = 0. Abort.
Goal forall a b, a ^ (b + b) = a ^ b * a ^ b. Abort.
Goal forall a, 0 < 2 ^ S a. Abort.
Goal forall a b, a mod S b <= b. Abort.
Goal forall a b, S b * a / S b = a. Abort.
Goal forall a b, Nat.divide (Nat.gcd a b) (a + b). Abort.
Goal forall a b c, Nat.divide a b -> Nat.divide a (c * b + a). Abort.
Goal forall a b, Nat.gcd (a + b) b = Nat.gcd b a. Abort.
Goal forall a, Nat.even (a + a) = true. Abort.
Goal forall a b, Nat.even a = true -> Nat.odd (a * b) = false. Abort.
Goal forall a, Nat.sqrt (a * a) <= S a. Abort.
Goal forall a, fact a <= fact (a + a). Abort.

(* Booleans *)
Goal forall a b, (a <=? b) = false -> (b <? a) = true. Abort.
Goal forall a b, (a =? b) = true -> (b <=? a) = true. Abort.
Goal forall A (p : A -> bool) l m, forallb p (l ++ m) = forallb p (m ++ l). Abort.
Goal forall A (p : A -> bool) x l, In x l -> p x = true -> existsb p (rev l) = true. Abort.
Goal forall p q r, negb (p && (q || r)) = negb p || negb r && negb q. Abort.
