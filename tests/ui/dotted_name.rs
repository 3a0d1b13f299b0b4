fn main() {
    let _ = wilks::model! {
        data days.ill from table;
    };
}
