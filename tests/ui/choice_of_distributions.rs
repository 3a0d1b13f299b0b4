fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu;
        y ~ if x > 0 { Normal(mu, 1) } else { Cauchy(mu, 1) };
    };
}
