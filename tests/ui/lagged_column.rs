fn main() {
    let _ = wilks::model! {
        data y;
        param phi;
        y ~ Normal(phi * y[i - 1], 1);
    };
}
