fn main() {
    let _ = wilks::model! {
        data y from wilks::Table::read_csv("y.csv");
        param mu;
        y ~ Normal(mu, 1);
    };
}
