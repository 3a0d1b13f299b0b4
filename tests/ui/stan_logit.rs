fn main() {
    let _ = wilks::model! {
        data x, y;
        param b;
        y ~ bernoulli_logit(b * x);
    };
}
