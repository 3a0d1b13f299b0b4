//! What lowering concludes about a model, its limits, and its behaviour on arbitrary text.

use proptest::array::uniform3;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{Lowered, lower};
use crate::graph::{self, Op};
use crate::syntax::parse;

fn lowered(text: &str) -> Result<Lowered, Vec<String>> {
    graph::reset();
    let model = parse(text.parse().unwrap()).and_then(|statements| lower(&statements));
    model.map_err(|errors| errors.iter().map(ToString::to_string).collect())
}

fn accepted(text: &str) -> Lowered {
    lowered(text).unwrap_or_else(|errors| panic!("{errors:?}"))
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let errors = lowered(text).err().expect("the model should be refused");
    assert!(errors.len() == 1 && errors[0].contains(cause), "{errors:?}");
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_long_sum_is_one_predictor() {
    let [x, b] = ["x", "b"].map(|letter| joined(1000, ",", |i| format!("{letter}{i}")));
    let sum = joined(1000, "+", |i| format!("b{i} * x{i}"));
    let model = accepted(&format!("data {x}; param {b}; loglik += {sum};"));
    let value = model.statements[0].contribution.value;
    assert!(matches!(value.op(), Op::Predictor(terms) if terms.len() == 1000));
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("-", ""), ("", ".exp()"), ("|x| ", ""), ("{", "}")] {
        let (open, close) = (open.repeat(200), close.repeat(200));
        assert_refused(&format!("param a; loglik += {open}a{close};"), "nests more than 64");
    }
    accepted(&format!("param a; loglik += {}a{};", "sin(1 + ".repeat(60), ")".repeat(60)));
}

#[test]
fn growth_without_bound_is_refused() {
    let doubling = |first: &str, next: &str, last: &str| {
        let step =
            |i: usize| next.replace("NEW", &format!("v{}", i + 1)).replace("OLD", &format!("v{i}"));
        format!("data x; param a, b; let v0 = {first}; {} {last};", joined(60, " ", step))
    };
    for text in [
        doubling("|z| sin(z)", "let NEW = |z| OLD(OLD(z));", "loglik += v60(a)"),
        doubling("|z| z", "let NEW = |z| OLD(z) * OLD(z);", "loglik += v60(a)"),
        doubling("a + b * x", "let NEW = OLD + OLD;", "loglik += v60"),
        doubling("Normal(a, b)", "let NEW = Mixture(a => OLD, _ => OLD);", "x ~ v60"),
        "param a; let f = |g| g(g); loglik += f(f);".to_owned(),
        format!("param a; loglik += {};", joined(20_000, "*", |_| "a".to_owned())),
    ] {
        assert_refused(&text, "passes the limit");
    }
}

#[test]
fn long_chains_take_linear_time() {
    let product = joined(200, "*", |i| format!("{}", i + 2));
    accepted(&format!("param a; loglik += ln(exp(a) * {product});"));
    let arms = joined(200, " ", |i| format!("if x == {i} {{ {i} * a }} else"));
    accepted(&format!(
        "data x; param a; let p = {arms} {{ logistic(a) }}; loglik += ln(p) + ln(1 - p);"
    ));
    let sums = joined(200, " ", |_| "let p = p * p + exp(a);".to_owned());
    accepted(&format!("param a; let p = exp(a); {sums} loglik += ln(p);"));
    let choices = joined(200, " ", |i| format!("let p = if x > {i} {{ p }} else {{ 1 - p }};"));
    accepted(&format!("data x; param a; let p = logistic(a); {choices} loglik += ln(p + p);"));
}

#[test]
fn only_ends_of_ranges_may_be_missing() {
    let model = accepted(
        "data lo, hi, entry, x, top, unused; param a;
         ln(lo)..hi + max(top) ~ Normal(a * x, 1).truncated(entry..); x.. ~ Normal(a, 1);",
    );
    let open: Vec<_> =
        model.data.iter().filter(|data| data.may_be_open).map(|data| &data.name).collect();
    assert_eq!(open, ["lo", "hi", "entry", "unused"]);
}

#[test]
fn bounds_have_several_spellings() {
    let model = accepted(
        "param 0 < a < 1, b in 0..=1, c >= 0 < 1, 1 > d > 0, e: int in 0..2, -1 < f < 1.5: int,;
         loglik += a + b + c + d + e + f;",
    );
    assert!(model.parameters.iter().all(|own| own.lower.is(0.0) && own.upper.is(1.0)));
}

const DECLARATIONS: &str = "data x, y, n: scalar, m: matrix, site: factor;
    param a, s > 0, k: int in 0..=3, beta[m], u[site] baseline;
    let f = |z| z * a; let d = Gamma(s, 1);
    ode { i(0) = s; di/dt = if t < n { -a * i } else { 0 }; }
    loglik += k + dot(m, beta) + u[site] + a + s;";

const DAMAGE: &str = "[-+*.=<>~,;:|!#' a-e0-9]{0,2}| (if|else|in|from|ode) ";

const NUMBERS: &str = "x y n a s k 0 1 2.5 1e300 INFINITY u[site] dot(m,beta) i(x) i(2) mean(u)";
const FORMULAS: &str = "A+B A-B A*B A/B -A f(A) if(x>k){A}else{B} if(y){A}else{B} ln(A) exp(A)
    pow(A,B) abs(A) min(A,B) max(A*x) sum(A*x) sd(A+y) logistic(A) cdf(Normal(A,s),B) sf(d,A)
    quantile(d,A) ln_pdf(Poisson(s),A) mean(d.truncated(A..))";
const OTHER_VALUES: &str = "m site beta u f d i t _ \"north\"";
const OTHER_FORMS: &str = "!A A<B A==B A&&B A||B A..B A.. ..=A (A..B)-(C..A) A[B] i(A) count(A)
    if(A){B}else{C} cdf(A,B) Normal(A,B) Point(A) A.truncated(B..C) Mixture(A=>B,_=>C) |z|A";

/// One of the `forms` around smaller expressions, or one of the `leaves`.
fn expression(leaves: &[&str], forms: &[&str]) -> BoxedStrategy<String> {
    let words = |texts: &[&str]| {
        select(texts.join(" ").split_whitespace().map(String::from).collect::<Vec<_>>())
    };
    let forms = words(forms);
    let larger = move |inner: BoxedStrategy<String>| {
        (forms.clone(), uniform3(inner)).prop_map(|(form, parts)| fill(&form, &parts))
    };
    words(leaves).prop_recursive(3, 12, 2, larger).boxed()
}

/// `form` with the parts for its lone capitals A, B and C.
fn fill(form: &str, parts: &[String; 3]) -> String {
    let letters: Vec<char> = form.chars().chain([' ']).collect();
    let piece = |pair: &[char]| match "ABC".find(pair[0]).filter(|_| !pair[1].is_alphabetic()) {
        Some(part) => format!("({})", parts[part]),
        None => pair[0].to_string(),
    };
    letters.windows(2).map(piece).collect()
}

fn statement() -> impl Strategy<Value = String> {
    let forms = [
        "A ~ B;",
        "x..y ~ Gamma(A, B);",
        "x..=y ~ Binomial(A, B);",
        "(y..=y) - (x..n) ~ Weibull(A, B).truncated(..C);",
        "y ~ Mixture(A => Point(0), _ => Poisson(B));",
        "y ~ Categorical([A, B, _]);",
        "y ~ Uniform(A, B);",
        "u ~ Laplace(A, B);",
        "k ~ Poisson(A);",
        "if x < k { y ~ StudentT(A, B, s); } else { loglik += C; }",
        "y ~ Normal(A, B) weight C;",
        "A ~ d;",
        "if A { x ~ B; } else { loglik += C; }",
        "logprior += A;",
        "report r = A;",
        "let x = A;",
        "param q > A start B;",
        "data w = A, v: factor from B;",
        "ode { j(A) = B; dj/dt = C; }",
    ];
    let parts = prop_oneof![
        uniform3(expression(&[NUMBERS], &[FORMULAS])),
        uniform3(expression(&[NUMBERS, OTHER_VALUES], &[FORMULAS, OTHER_FORMS])),
    ];
    (select(forms.to_vec()), parts).prop_map(|(form, parts)| fill(form, &parts))
}

#[test]
fn the_model_that_is_added_to_is_sound() {
    accepted(DECLARATIONS);
}

/// Any text compiles or gives errors, and each error is a line that begins in lower case.
fn survives(text: &str) -> Result<(), TestCaseError> {
    let Ok(tokens) = text.parse() else { return Ok(()) };
    let Err(errors) = crate::compile(tokens, &quote::quote!(wilks)) else { return Ok(()) };
    prop_assert!(!errors.is_empty());
    for error in errors.iter().map(ToString::to_string) {
        prop_assert!(!error.contains('\n') && !error.starts_with(char::is_uppercase), "{error}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 128,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_statements_never_panic(statement in statement()) {
        survives(&format!("{DECLARATIONS} {statement}"))?;
    }

    #[test]
    fn damaged_text_never_panics(
        statement in statement(),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, DAMAGE), 1..4),
    ) {
        let mut text = format!("{DECLARATIONS} {statement}");
        for (at, length, insertion) in edits {
            let at = at.index(text.len());
            text.replace_range(at..text.len().min(at + length), &insertion);
            survives(&text)?;
        }
    }
}
