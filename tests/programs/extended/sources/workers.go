package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"
)

func dereference(pointer *int) (result interface{}) {
	defer func() { result = recover() }()
	return *pointer
}

func main() {
	// Only a signal can take the processor from this one.
	var finished atomic.Bool
	go func() {
		for !finished.Load() {
		}
	}()
	results := make(chan int)
	for worker := 1; worker <= 4; worker++ {
		go func(step int) {
			table := map[int][]byte{}
			for i := 0; i < 2000; i += step {
				table[i] = make([]byte, 100)
			}
			time.Sleep(time.Millisecond)
			results <- len(table)
		}(worker)
	}
	fmt.Println(<-results + <-results + <-results + <-results)
	finished.Store(true)
	runtime.GC()
	fmt.Println(dereference(nil))
	output, err := exec.Command("echo", "child").Output()
	fmt.Println(string(output), err)
}
