fn main() {
    let _ = wilks::model! {
        data n: scalar from wilks::Table::new();
    };
}
