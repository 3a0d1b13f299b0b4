fn main() {
    let site = ["north", "south"];
    let _ = wilks::model! {
        data site;
        param mu;
        site ~ Normal(mu, 1);
    };
}
