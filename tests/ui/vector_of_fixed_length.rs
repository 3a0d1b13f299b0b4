fn main() {
    let _ = wilks::model! {
        data y;
        param beta[3];
    };
}
