fn main() {
    let _ = wilks::model! {
        param mu;
        target += -mu * mu;
    };
}
