fn main() {
    let _ = wilks::model! {
        data x, y;
        param b;
        let eta = exp(b * x);
        y ~ Poisson(eta / sum(eta));
    };
}
