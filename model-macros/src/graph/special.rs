//! Special functions, and divergences, whose sums over rows reduce to centred statistics.

use std::hash::{Hash, Hasher};

use wilks_plan::{Arithmetic, Function};

use super::{Node, Op};

/// A Bregman divergence D(y, m), for which Σ D(yᵢ, m) = Σ D(yᵢ, ȳ) + n D(ȳ, m) exactly.
#[derive(Clone, Copy, Debug)]
pub struct Divergence {
    /// Tells divergences apart.
    pub name: &'static str,
    pub formula: fn(Node, Node) -> Node,
    /// The φ for which Σ D(yᵢ, ȳ) = Σ φ(yᵢ) − n φ(ȳ), where that is much the cheaper sum.
    pub generator: Option<fn(Node) -> Node>,
}

impl PartialEq for Divergence {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Divergence {}

impl Hash for Divergence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Divergence {
    /// (y − m)².
    pub const SQUARED: Self =
        Self { name: "squared", generator: None, formula: |y, m| (y - m).square() };

    /// y/m − 1 − ln(y/m).
    pub const GAMMA: Self = Self {
        name: "gamma",
        generator: Some(|y| -y.ln()),
        formula: |y, m| {
            let (rate, ln_ratio) = (m.recip(), y.ln() - m.ln());
            let excess = (y - m) * rate;
            // One factor for every slope, so that its rounding moves them together.
            let slope = y * rate - 1.0;
            excess.less_ln_1p(slope - ln_ratio).with_slopes(&[(ln_ratio, slope)])
        },
    };

    /// y ln(y/m) − y + m, which is m where y is 0.
    pub const POISSON: Self = Self {
        name: "poisson",
        generator: Some(|y| y.times_or_zero(y.ln())),
        formula: |y, m| {
            let excess = (m - y) / y;
            let direct = excess - (m.ln() - y.ln());
            let value = y.greater(0.0).select(y * excess.less_ln_1p(direct), m);
            value.with_derivatives_of(m - y.times_or_zero(m.ln()))
        },
    };

    /// D(y, m).
    pub fn between(self, y: Node, m: Node) -> Node {
        Node::intern(Op::Divergence(self), &[(self.formula)(y, m), y, m])
    }
}

/// See [`Function`] for what each one is.
impl Node {
    /// u − ln(1 + u): by its series for |u| < 1/32, to 1e-15, and elsewhere as `direct`.
    pub fn less_ln_1p(self, direct: Node) -> Node {
        let series =
            (2..12).rev().fold(Node::from(0.0), |rest, k| 1.0 / f64::from(k) - self * rest);
        self.magnitude().less(1.0 / 32.0).select(self.square() * series, direct)
    }

    pub fn erf(self) -> Node {
        Node::call(Function::Erf, &[self])
    }

    pub fn normal_quantile(self) -> Node {
        Node::call(Function::NormalQuantile, &[self])
    }

    /// ln n! − (n ln n − n).
    pub fn ln_factorial_excess(self) -> Node {
        let value = Node::call(Function::LnFactorialExcess, &[self]);
        if self.is_data() {
            return value;
        }
        value.with_derivatives_of((self + 1.0).ln_gamma() - self.times_or_zero(self.ln()) + self)
    }

    pub fn ln_1m_exp(self) -> Node {
        if self.is(f64::NEG_INFINITY) { 0.0.into() } else { Node::call(Function::Ln1mExp, &[self]) }
    }

    pub fn ln_1p_over_x(self) -> Node {
        Node::call(Function::Ln1pOverX, &[self])
    }

    pub fn exp_m1_over_x(self) -> Node {
        Node::call(Function::ExpM1OverX, &[self])
    }

    pub fn ln_gamma(self) -> Node {
        Node::call(Function::LnGamma, &[self])
    }

    pub fn stirling_remainder(self) -> Node {
        Node::call(Function::StirlingRemainder, &[self])
    }

    pub fn ln_rising_ratio(self, n: impl Into<Node>) -> Node {
        Node::call(Function::LnRisingRatio, &[self, n.into()])
    }

    pub fn ln_normal_cdf(self) -> Node {
        Node::call(Function::LnNormalCdf, &[self])
    }

    /// At t = `gap` / `sigma`. Far to the right the tail is a power of 1 / t, and through t its
    /// second derivative in `sigma` would cancel, so the point goes in upside down.
    pub fn ln_student_cdf(self, gap: Node, sigma: Node) -> Node {
        let t = gap / sigma;
        let far = t.greater(1e4).and(t.less(1e100));
        Node::call(
            Function::LnStudentCdf,
            &[self, far.select(sigma / gap, t), far.select(-1.0, 1.0)],
        )
    }

    pub fn ln_gamma_tail(self, x: Node, upper: Node) -> Node {
        // A factor of data goes apart: the second derivative in a point below 1e-154 overflows.
        let (rate, scale) = match x.as_arithmetic(Arithmetic::Multiply) {
            Some([rate, scale] | [scale, rate]) if scale.is_data() => (rate, scale),
            _ => (x, 1.0.into()),
        };
        Node::call(Function::LnGammaTail, &[self, rate, upper, scale])
    }

    pub fn ln_beta_tail(self, b: Node, x: Node, upper: Node) -> Node {
        Node::call(Function::LnBetaTail, &[self, b, x, 1.0 - x, upper])
    }

    pub fn ln_negative_binomial_tail(self, phi: Node, y: Node, upper: Node) -> Node {
        Node::call(Function::LnNegativeBinomialTail, &[self, phi, y, upper])
    }

    /// f″(x) for a primitive of one argument. It cannot itself be differentiated.
    pub fn second_derivative(function: Function, x: Node) -> Node {
        Node::intern(Op::Call(function, function.partials().second(0, 0)), &[x])
    }
}
