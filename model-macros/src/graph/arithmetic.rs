//! Operators, comparisons and selection, simplified as they are built.

use std::ops::{Add, Div, Mul, Neg, Sub};

use wilks_plan::Arithmetic::{self, *};
use wilks_plan::Function;

use super::node::{Rewrite, with_graph};
use super::{Node, Op};

/// The operation as it stands, or its value if every argument is a literal.
fn build(operation: Arithmetic, arguments: &[Node]) -> Node {
    let mut numbers = [0.0; 3];
    for (number, argument) in numbers.iter_mut().zip(arguments) {
        match argument.as_number() {
            Some(value) => *number = value,
            None => return Node::intern(Op::Arithmetic(operation), arguments),
        }
    }
    operation.apply(numbers[0], numbers[1], numbers[2]).into()
}

/// Scalars go first, and literals before them, so that a factor is easy to find.
fn commuted(a: Node, b: Node) -> [Node; 2] {
    let rank = |node: Node| (node.as_number().is_none(), node.rows().is_some(), node);
    if rank(a) <= rank(b) { [a, b] } else { [b, a] }
}

fn add(a: Node, b: Node) -> Node {
    let [a, b] = commuted(a, b);
    if a.is(0.0) {
        b
    } else if let Some([b]) = b.as_arithmetic(Negate) {
        a - b
    } else if let Some([a]) = a.as_arithmetic(Negate) {
        b - a
    } else if let (Some([c, p, q]), Some([d, r, s])) =
        (a.as_arithmetic(Select), b.as_arithmetic(Select))
        && c == d
        && let Some(sum) = Rewrite::Sum(a, b).once(|| Some(c.select(p + r, q + s)))
    {
        sum
    } else {
        build(Add, &[a, b])
    }
}

fn subtract(a: Node, b: Node) -> Node {
    if b.is(0.0) {
        a
    } else if a.is(0.0) {
        -b
    } else if let Some([b]) = b.as_arithmetic(Negate) {
        a + b
    } else if a.is(1.0)
        && let Some(complement) = b.stable_complement()
    {
        complement
    } else if let (Some([x]), true) = (a.as_call(Function::Exp), b.is(1.0)) {
        x.exp_m1()
    } else {
        build(Subtract, &[a, b])
    }
}

fn multiply(a: Node, b: Node) -> Node {
    let [a, b] = commuted(a, b);
    match a.as_number() {
        Some(0.0) => return a,
        Some(1.0) => return b,
        Some(-1.0) => return -b,
        _ => {}
    }
    if let Some([a]) = a.as_arithmetic(Negate) {
        -(a * b)
    } else if let Some([b]) = b.as_arithmetic(Negate) {
        if a.as_number().is_some() { -a * b } else { -(a * b) }
    } else {
        build(Multiply, &[a, b])
    }
}

fn divide(a: Node, b: Node) -> Node {
    if b.is(1.0) {
        a
    } else if let Some([a]) = a.as_arithmetic(Negate) {
        -(a / b)
    } else if let (Some([x]), true) = (b.as_call(Function::Exp), a.is(1.0)) {
        (-x).exp()
    } else if let Some(x) = b.as_logistic_denominator()
        && (a.is(1.0) || a.as_call(Function::Exp) == Some([x]))
    {
        // 1 / (1 + eˣ) and eˣ / (1 + eˣ), as a textbook spells them.
        if a.is(1.0) { (-x).logistic() } else { x.logistic() }
    } else if a.rows().is_some() && b.rows().is_none() && !(a.is_data() && b.is_data()) {
        // One division an evaluation, and a product for each row.
        a * b.recip()
    } else {
        build(Divide, &[a, b])
    }
}

macro_rules! operator {
    ($name:ident $method:ident $build:ident) => {
        impl<T: Into<Node>> $name<T> for Node {
            type Output = Node;
            fn $method(self, other: T) -> Node {
                $build(self, other.into())
            }
        }

        impl $name<Node> for f64 {
            type Output = Node;
            fn $method(self, other: Node) -> Node {
                $build(self.into(), other)
            }
        }
    };
}

operator!(Add add add);
operator!(Sub sub subtract);
operator!(Mul mul multiply);
operator!(Div div divide);

impl Neg for Node {
    type Output = Node;
    fn neg(self) -> Node {
        self.as_arithmetic(Negate).map_or_else(|| build(Negate, &[self]), |[inner]| inner)
    }
}

impl std::iter::Sum for Node {
    fn sum<I: Iterator<Item = Node>>(terms: I) -> Node {
        terms.fold(0.0.into(), add)
    }
}

impl Node {
    /// The operation, simplified.
    pub fn arithmetic(operation: Arithmetic, arguments: &[Node]) -> Node {
        let (a, b) = (arguments[0], arguments[arguments.len().min(2) - 1]);
        match operation {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            MultiplyOrZero => a.times_or_zero(b),
            Divide => a / b,
            Negate => -a,
            Less => a.less(b),
            LessEqual => a.less_equal(b),
            Select => a.select(b, arguments[2]),
            Sqrt | Abs | Floor | Equal => build(operation, arguments),
        }
    }

    pub fn recip(self) -> Node {
        match self.as_arithmetic(Divide) {
            Some([one, inner]) if one.is(1.0) => inner,
            _ => 1.0 / self,
        }
    }

    pub fn square(self) -> Node {
        self * self
    }

    pub fn sqrt(self) -> Node {
        build(Sqrt, &[self])
    }

    pub fn floor(self) -> Node {
        build(Floor, &[self])
    }

    /// |x| where its corner is of no concern to the solver. Otherwise see [`Node::abs`].
    pub fn magnitude(self) -> Node {
        build(Abs, &[self])
    }

    /// The product, but 0 where either factor is 0, as y ln(rate) is when both y and rate are.
    pub fn times_or_zero(self, other: Node) -> Node {
        let [a, b] = commuted(self, other);
        if a.as_number().is_some_and(f64::is_finite) {
            a * b
        } else if let Some([a]) = a.as_arithmetic(Negate) {
            -a.times_or_zero(b)
        } else if let Some([b]) = b.as_arithmetic(Negate) {
            -a.times_or_zero(b)
        } else {
            build(MultiplyOrZero, &[a, b])
        }
    }

    pub fn less(self, other: impl Into<Node>) -> Node {
        let other = other.into();
        if other.is(f64::NEG_INFINITY) || self.is(f64::INFINITY) {
            return 0.0.into();
        }
        build(Less, &[self, other])
    }

    pub fn less_equal(self, other: impl Into<Node>) -> Node {
        build(LessEqual, &[self, other.into()])
    }

    pub fn greater(self, other: impl Into<Node>) -> Node {
        other.into().less(self)
    }

    pub fn greater_equal(self, other: impl Into<Node>) -> Node {
        other.into().less_equal(self)
    }

    pub fn equal(self, other: impl Into<Node>) -> Node {
        build(Equal, &commuted(self, other.into()))
    }

    /// The greater of two values, where the corner is of no concern to the solver.
    pub fn at_least(self, least: impl Into<Node>) -> Node {
        let least = least.into();
        self.less(least).select(least, self)
    }

    /// The lesser of two values, likewise.
    pub fn at_most(self, most: impl Into<Node>) -> Node {
        let most = most.into();
        self.greater(most).select(most, self)
    }

    pub fn clamped(self, least: impl Into<Node>, most: impl Into<Node>) -> Node {
        self.at_least(least).at_most(most)
    }

    /// 1 unless it is NaN.
    pub fn is_present(self) -> Node {
        self.equal(self)
    }

    pub fn and(self, other: Node) -> Node {
        if self == other { self } else { self * other }
    }

    pub fn or(self, other: Node) -> Node {
        if other.is(0.0) { self } else { self.select(1.0, other) }
    }

    pub fn negated(self) -> Node {
        self.select(0.0, 1.0)
    }

    /// `yes` where this condition is 1 and `no` where it is 0. The other never leaks a NaN.
    pub fn select(self, yes: impl Into<Node>, no: impl Into<Node>) -> Node {
        let (yes, no) = (yes.into(), no.into());
        if let Some(condition) = self.as_number() {
            return if condition == 0.0 { no } else { yes };
        }
        if let Some([inner, zero, one]) = self.as_arithmetic(Select)
            && zero.is(0.0)
            && one.is(1.0)
        {
            return inner.select(no, yes);
        }
        let within = |branch: Node, side: usize| match branch.as_arithmetic::<3>(Select) {
            Some(parts) if parts[0] == self => parts[side],
            _ => branch,
        };
        let (yes, no) = (within(yes, 1), within(no, 2));
        if yes == no {
            yes
        } else if let (Some([a]), Some([b])) = (yes.as_arithmetic(Negate), no.as_arithmetic(Negate))
        {
            -self.select(a, b)
        } else if let (Some(a), Some(b)) = (yes.as_softplus(), no.as_softplus())
            && a.rows().is_some()
        {
            // The two sides of a logistic regression share one call.
            self.select(a, b).softplus()
        } else if let (Some([a]), Some([b])) =
            (yes.as_call(Function::LnNormalCdf), no.as_call(Function::LnNormalCdf))
            && a.rows().is_some()
        {
            self.select(a, b).ln_normal_cdf()
        } else {
            build(Select, &[self, yes, no])
        }
    }

    /// Records that `complement` is 1 − self without the cancellation, and the other way round.
    pub fn with_complement(self, complement: Node) -> Node {
        if self.as_number().is_none() && complement.as_number().is_none() {
            with_graph(|graph| graph.complements.extend([(self, complement), (complement, self)]));
        }
        self
    }

    /// 1 − self, if it has a better form than the difference.
    pub(super) fn stable_complement(self) -> Option<Node> {
        if let Some(complement) = with_graph(|graph| graph.complements.get(&self).copied()) {
            Some(complement)
        } else if let Some(x) = self.as_logistic() {
            Some((-x).logistic())
        } else if let Some([x]) = self.as_call(Function::Exp) {
            Some((-x.exp_m1()).with_complement(self))
        } else if let Some([one, inner]) = self.as_arithmetic(Subtract) {
            one.is(1.0).then_some(inner)
        } else {
            let [condition, yes, no] = self.as_arithmetic(Select)?;
            Rewrite::Complement(self).once(|| {
                let gains = yes.stable_complement().or_else(|| no.stable_complement());
                gains.map(|_| condition.select(1.0 - yes, 1.0 - no))
            })
        }
    }
}
