fn main() {
    let _ = wilks::model! {
        data y, x: matrix = [[1.0], [2.0]];
        param beta[x];
        y ~ Normal(x * beta, 1);
    };
}
