fn main() {
    let _ = wilks::model! {
        data x, y;
        param k;
        let hill = |x, k| x / (k + x);
        y ~ Normal(hill(x), 1);
    };
}
