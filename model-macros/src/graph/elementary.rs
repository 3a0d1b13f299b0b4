//! Elementary functions, with the rewrites that keep logs of probabilities exact.

use wilks_plan::Arithmetic::*;
use wilks_plan::Function;

use super::node::Rewrite;
use super::{Kink, Node, Op};

impl Node {
    /// The value of a primitive, as it stands.
    pub fn call(function: Function, arguments: &[Node]) -> Node {
        Node::intern(Op::Call(function, 0), arguments)
    }

    fn unary(self, function: Function, on_number: fn(f64) -> f64) -> Node {
        self.as_number().map_or_else(|| Node::call(function, &[self]), |x| on_number(x).into())
    }

    pub fn exp(self) -> Node {
        self.unary(Function::Exp, f64::exp)
    }

    pub fn exp_m1(self) -> Node {
        self.unary(Function::ExpM1, f64::exp_m1)
    }

    pub fn ln(self) -> Node {
        self.stable_ln().unwrap_or_else(|| self.unary(Function::Ln, f64::ln))
    }

    /// ln(self), if it has a form that cannot overflow or cancel on the way.
    pub fn stable_ln(self) -> Option<Node> {
        Rewrite::Ln(self).once(|| self.find_stable_ln())
    }

    fn find_stable_ln(self) -> Option<Node> {
        if let Some([x]) = self.as_call(Function::Exp) {
            return Some(x);
        }
        if let Some(x) = self.as_logistic() {
            return Some(-(-x).softplus());
        }
        let Op::Arithmetic(operation) = self.op() else { return None };
        let arguments = self.arguments();
        let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
        let either_gains = |a: Node, b: Node| a.stable_ln().or_else(|| b.stable_ln());
        match operation {
            Negate => a.as_call(Function::ExpM1).map(|[x]| x.ln_1m_exp()),
            Add if a.is(1.0) => Some(b.ln_1p()),
            Add => Some(
                a.stable_ln()
                    .filter(|_| a.is_positive())?
                    .log_add_exp(b.is_positive().then(|| b.ln())?),
            ),
            Subtract if a.is(1.0) => Some((-b).ln_1p()),
            // Splitting is sound only if one factor is positive, so that the other must be.
            Multiply | Divide if a.is_positive() || b.is_positive() => either_gains(a, b)
                .map(|_| if operation == Multiply { a.ln() + b.ln() } else { a.ln() - b.ln() }),
            Select => either_gains(arguments[1], b).map(|_| a.select(arguments[1].ln(), b.ln())),
            _ => None,
        }
    }

    /// Whether its form shows that it is above 0, short of underflow.
    pub fn is_positive(self) -> bool {
        match self.op() {
            Op::Number(bits) => f64::from_bits(bits) > 0.0,
            Op::Call(Function::Exp, _) | Op::Call(Function::LogAddExp, 1 | 2) => true,
            Op::Arithmetic(Add | Multiply | Divide | Sqrt) => {
                // Bounded, since shared arguments could make a full search exponential.
                let shallow =
                    |node: &Node| !matches!(node.op(), Op::Arithmetic(_)) && node.is_positive();
                self.arguments().iter().all(shallow)
            }
            _ => false,
        }
    }

    /// Whether its form shows that it lies between 0 and 1.
    pub fn is_probability(self) -> bool {
        let exponent = match self.as_arithmetic(Negate) {
            Some([negative]) => negative.as_call(Function::ExpM1),
            None => self.as_call(Function::Exp),
        };
        self.as_logistic().is_some()
            || self.as_number().is_some_and(|p| (0.0..=1.0).contains(&p))
            || exponent.is_some_and(|[x]| x.is_log_probability())
    }

    fn is_log_probability(self) -> bool {
        use Function::*;
        match self.op() {
            Op::Call(LnNormalCdf | LnStudentCdf | LnGammaTail | LnBetaTail | Ln1mExp, 0) => true,
            Op::Arithmetic(Negate) => {
                let size = self.arguments()[0];
                size.is_positive() || size.as_softplus().is_some()
            }
            _ => false,
        }
    }

    pub fn ln_1p(self) -> Node {
        if let Some([x]) = self.as_call(Function::Exp) {
            x.softplus()
        } else if let Some(complement) = (-self).stable_complement() {
            complement.ln()
        } else {
            self.unary(Function::Ln1p, f64::ln_1p)
        }
    }

    pub fn pow(self, exponent: impl Into<Node>) -> Node {
        let exponent = exponent.into();
        match (self.as_number(), exponent.as_number()) {
            (Some(base), Some(power)) => base.powf(power).into(),
            (_, Some(0.0)) => 1.0.into(),
            (_, Some(1.0)) => self,
            (_, Some(0.5)) => self.sqrt(),
            (_, Some(power)) if power.fract() == 0.0 && power.abs() <= 4.0 => match power {
                ..0.0 => self.pow(-power).recip(),
                3.0 => self.square() * self,
                _ => self.square().pow(power / 2.0),
            },
            _ if self.is_positive() => (exponent * self.ln()).exp(),
            _ => Node::call(Function::Pow, &[self, exponent]),
        }
    }

    pub fn sin(self) -> Node {
        self.unary(Function::Sin, f64::sin)
    }

    pub fn cos(self) -> Node {
        self.unary(Function::Cos, f64::cos)
    }

    pub fn tan(self) -> Node {
        self.unary(Function::Tan, f64::tan)
    }

    pub fn atan(self) -> Node {
        self.unary(Function::Atan, f64::atan)
    }

    pub fn tanh(self) -> Node {
        self.unary(Function::Tanh, f64::tanh)
    }

    /// ln(eᵃ + eᵇ).
    pub fn log_add_exp(self, other: Node) -> Node {
        if self.is(f64::NEG_INFINITY) {
            other
        } else if other.is(f64::NEG_INFINITY) {
            self
        } else {
            Node::call(Function::LogAddExp, &[self, other])
        }
    }

    /// The shares of eᵃ and of eᵇ in their sum.
    pub fn shares_with(self, other: Node) -> [Node; 2] {
        [1, 2].map(|at| Node::intern(Op::Call(Function::LogAddExp, at), &[self, other]))
    }

    /// ln(1 + eˣ).
    pub fn softplus(self) -> Node {
        self.log_add_exp(0.0.into())
    }

    pub(super) fn as_softplus(self) -> Option<Node> {
        self.as_call(Function::LogAddExp).and_then(|[x, zero]| zero.is(0.0).then_some(x))
    }

    /// 1 / (1 + e⁻ˣ), which is the first share of ln(eˣ + e⁰).
    pub fn logistic(self) -> Node {
        Node::intern(Op::Call(Function::LogAddExp, 1), &[self, 0.0.into()])
    }

    /// x, if this is `logistic(x)`.
    pub fn as_logistic(self) -> Option<Node> {
        let arguments = self.arguments();
        (self.op() == Op::Call(Function::LogAddExp, 1) && arguments[1].is(0.0))
            .then(|| arguments[0])
    }

    /// x, if this is 1 + eˣ.
    pub(super) fn as_logistic_denominator(self) -> Option<Node> {
        let [one, power] = self.as_arithmetic(Add)?;
        power.as_call(Function::Exp).and_then(|[x]| one.is(1.0).then_some(x))
    }

    /// ln(p / (1 − p)).
    pub fn logit(self) -> Node {
        self.as_logistic().unwrap_or_else(|| self.ln() - (1.0 - self).ln())
    }

    /// This value, with the derivative Σ slope × dx over the (x, slope) pairs.
    pub fn with_slopes(self, slopes: &[(Node, Node)]) -> Node {
        let pairs = slopes.iter().flat_map(|&(x, slope)| [x, slope]);
        let arguments: Vec<Node> = std::iter::once(self).chain(pairs).collect();
        if arguments.iter().all(|node| node.is_data()) {
            return self;
        }
        Node::intern(Op::Sloped, &arguments)
    }

    /// This value, differentiated as `formula`: an equal expression, simpler but less accurate.
    pub fn with_derivatives_of(self, formula: Node) -> Node {
        self.with_slopes(&[(formula, 1.0.into())])
    }

    /// |x|, as a kink that the solver can round off or rest on.
    pub fn abs(self) -> Node {
        if !self.uses_continuous() {
            return self.magnitude();
        }
        let (excess, sign) = self.rounded_corner();
        (self.magnitude() + excess).with_slopes(&[(self, sign)])
    }

    /// The greater of two values, as a kink.
    pub fn max(self, other: impl Into<Node>) -> Node {
        let other = other.into();
        let (gap, greater) = (self - other, self.less(other).select(other, self));
        if !gap.uses_continuous() {
            return greater;
        }
        let (excess, sign) = gap.rounded_corner();
        let shares = [(self, 0.5 + 0.5 * sign), (other, 0.5 - 0.5 * sign)];
        (greater + 0.5 * excess).with_slopes(&shares)
    }

    /// The lesser of two values, as a kink.
    pub fn min(self, other: impl Into<Node>) -> Node {
        -(-self).max(-other.into())
    }

    /// How much of |x| it holds, if it is `abs` of x, or `max` of two values that differ by x.
    pub fn share_of_corner(self, x: Node) -> Option<f64> {
        let is_rounded = || self.plain().contains(|node| matches!(node.op(), Op::Smoothing(_)));
        match (self.op(), &self.arguments()[..]) {
            (Op::Sloped, &[_, own, slope])
                if own == x && slope.op() == Op::Sloped && is_rounded() =>
            {
                Some(1.0)
            }
            (Op::Sloped, &[_, a, _, b, _]) if a - b == x && is_rounded() => Some(0.5),
            _ => None,
        }
    }

    /// For s = √(x² + ε²), with ε the kink's smoothing width: s − |x|, and ds/dx.
    fn rounded_corner(self) -> (Node, Node) {
        let width = Node::intern(Op::Smoothing(Kink(self)), &[]);
        let (rounded, length) = (width.greater(0.0), (self.square() + width.square()).sqrt());
        let excess = rounded.select(width.square() / (length + self.magnitude()), 0.0);
        let sharp = self.greater(0.0) - self.less(0.0);
        let sign = rounded.and(length.less(f64::INFINITY)).select(self / length, sharp);
        let bend = rounded.select((width / length).square() / length, 0.0);
        (excess, sign.with_slopes(&[(self, bend)]))
    }
}
