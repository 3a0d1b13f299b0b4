fn main() {
    let _ = wilks::model! {
        data y: f64;
    };
}
