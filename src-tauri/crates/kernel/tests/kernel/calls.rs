//! Host calls, input and queries.

use std::sync::atomic::Ordering;

use assay_kernel::End;
use assay_protocol::ErrorKind;
use serde_json::json;
use tokio::sync::Barrier;

use crate::bench::{Bench, Watcher, text, until};

#[tokio::test]
async fn results_errors_and_input_reach_the_cell() {
    let bench = Bench::new().await;
    assert_eq!(bench.prints("print(host.echo(1, b='é'))").await, "[[1], {'b': 'é'}]\n");
    assert_eq!(bench.prints("len(host.echo('x' * 500_000)[0][0])").await, "<500000>");
    assert!(matches!(bench.run("host.other()").await.end, End::Error(error) if error.contains("no tool other")));
    assert!(bench.prints("print(input('Name? '))").await.ends_with("Name? false\n"));
}

#[tokio::test]
async fn calls_run_at_the_same_time() {
    let watcher = Watcher { meeting: Some(Barrier::new(3)), ..Watcher::default() };
    let code = "from concurrent.futures import ThreadPoolExecutor\nsum(ThreadPoolExecutor(3).map(lambda _: host.meet(), 'abc'))";
    assert_eq!(text(&Bench::new().await.watch(code, &watcher).await.outputs), "<1>");
}

#[tokio::test]
async fn output_flows_during_a_call_and_an_interrupt_frees_every_thread() {
    let bench = Bench::new().await;
    let watcher = Watcher::default();
    let code = "import os, time
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool:
    call = pool.submit(host.hang)
    while not os.path.exists('go'): time.sleep(0.01)
    print('x' * 300_000, 'printed')
    call.result()";
    let (executed, ()) = tokio::join!(bench.watch(code, &watcher), async {
        until("the call", || watcher.open_calls.load(Ordering::SeqCst) == 1).await;
        std::fs::write(bench.path("go"), "").unwrap();
        watcher.sees("printed").await;
        let refusal = bench.kernel.query(json!({"what": "variables"})).await.unwrap_err();
        assert_eq!(refusal.kind, ErrorKind::Busy);
        watcher.interrupter.interrupt();
    });
    assert_eq!(executed.end, End::Interrupted);
    assert_eq!(watcher.open_calls.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn queries_are_answered_until_the_kernel_stops() {
    let bench = Bench::new().await;
    bench.prints("mass = 3").await;
    let variables = || bench.kernel.query(json!({"what": "variables"}));
    assert_eq!(variables().await.unwrap()[0]["name"], "mass");
    assert_eq!(bench.kernel.query(json!({"what": "nonsense"})).await.unwrap_err().kind, ErrorKind::Invalid);
    bench.stop().await;
    assert_eq!(variables().await.unwrap_err().kind, ErrorKind::Unavailable);
}
