//! An interrupt ends the cell that it was meant for, and no other.

use assay_kernel::End;

use crate::bench::{Bench, Watcher};

const SLEEP: &str = "import time\nprint('asleep')\ntime.sleep(600)";

#[tokio::test]
async fn one_before_the_start_keeps_the_code_from_running() {
    let bench = Bench::new().await;
    let watcher = Watcher::default();
    watcher.interrupter.interrupt();
    assert_eq!(bench.watch("ran = True", &watcher).await.end, End::Interrupted);
    assert_eq!(bench.prints("'ran' in globals()").await, "<False>");
}

#[tokio::test]
async fn one_that_comes_before_the_worker_has_started_the_cell_waits_for_that() {
    let bench = Bench::new().await;
    let watcher = Watcher::default();
    let (executed, ()) = tokio::join!(biased; bench.watch(SLEEP, &watcher), async { watcher.interrupter.interrupt() });
    assert_eq!(executed.end, End::Interrupted);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_hail_of_them_never_reaches_the_next_cell() {
    let bench = Bench::new().await;
    for _ in 0..20 {
        let watcher = Watcher::default();
        let hail = async {
            loop {
                watcher.interrupter.interrupt();
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            biased;
            executed = bench.watch("sum(range(1000))", &watcher) => assert!(matches!(executed.end, End::Ok | End::Interrupted), "{executed:?}"),
            () = hail => {}
        }
        assert_eq!(bench.prints("import time; time.sleep(0.002); 1").await, "<1>");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn it_reaches_the_cells_children() {
    let bench = Bench::new().await;
    let watcher = Watcher::default();
    let code =
        format!("import subprocess, sys\nchild = subprocess.Popen([sys.executable, '-uc', {SLEEP:?}])\nchild.wait()");
    let (executed, ()) = tokio::join!(bench.watch(&code, &watcher), async {
        watcher.sees("asleep").await;
        watcher.interrupter.interrupt();
    });
    assert_eq!(executed.end, End::Interrupted);
    assert!(bench.prints("child.wait()").await.ends_with("<-2>"));
}
