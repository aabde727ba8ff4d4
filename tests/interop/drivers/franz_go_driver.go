// Drives franz-go. stock_clients.py has the contract.
package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var codecs = map[string]kgo.CompressionCodec{
	"none":   kgo.NoCompression(),
	"gzip":   kgo.GzipCompression(),
	"snappy": kgo.SnappyCompression(),
	"lz4":    kgo.Lz4Compression(),
	"zstd":   kgo.ZstdCompression(),
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(bootstrap string, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(strings.Split(bootstrap, ",")...),
		kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)))...)
	check(err)
	return client
}

func produce(bootstrap, topic, codec string) {
	client := connect(bootstrap, kgo.DefaultProduceTopic(topic), kgo.AllowAutoTopicCreation(),
		kgo.ProducerBatchCompression(codecs[codec]))
	defer client.Close()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fields := bytes.Fields([]byte(lines.Text()))
		record := kgo.KeySliceRecord(fields[0], fields[2])
		record.Headers = []kgo.RecordHeader{{Key: "note", Value: fields[1]}}
		client.Produce(context.Background(), record, func(r *kgo.Record, err error) {
			check(err)
			fmt.Printf("record %d %d %s\n", r.Partition, r.Offset, r.Key)
		})
	}
	check(client.Flush(context.Background()))
}

// The default balancer is cooperative, so the callbacks tell only of changes.
func announcer() []kgo.Opt {
	owned := map[int32]bool{}
	note := func(changed map[string][]int32, mine bool) {
		for _, partitions := range changed {
			for _, partition := range partitions {
				owned[partition] = mine
			}
		}
	}
	return []kgo.Opt{
		kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
			note(lost, false)
		}),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, won map[string][]int32) {
			note(won, true)
			line := []any{"assigned"}
			for partition, mine := range owned {
				if mine {
					line = append(line, partition)
				}
			}
			fmt.Println(line...)
		}),
	}
}

func consume(bootstrap, topic, group string) {
	running, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	client := connect(bootstrap, append(announcer(), kgo.ConsumeTopics(topic),
		kgo.ConsumerGroup(group), kgo.DisableAutoCommit(), kgo.FetchMaxWait(500*time.Millisecond),
		kgo.HeartbeatInterval(200*time.Millisecond))...)
	defer client.Close()
	for {
		fetches := client.PollFetches(running)
		if running.Err() != nil {
			return
		}
		check(fetches.Err())
		check(client.CommitUncommittedOffsets(context.Background()))
		fetches.EachRecord(func(r *kgo.Record) {
			fmt.Printf("record %d %d %s %s %s\n",
				r.Partition, r.Offset, r.Key, r.Headers[0].Value, r.Value)
		})
	}
}

func main() {
	verbs := map[string]func(string, string, string){"produce": produce, "consume": consume}
	verbs[os.Args[1]](os.Args[2], os.Args[3], os.Args[4])
}
