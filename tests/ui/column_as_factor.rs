fn main() {
    let _ = wilks::model! {
        data x, y;
        param u[x];
        y ~ Normal(u[x], 1);
    };
}
