// Drives franz-go. stock_clients.py has the contract.
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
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

func reaching(bootstrap string, options ...kgo.Opt) []kgo.Opt {
	return append(options, kgo.SeedBrokers(strings.Split(bootstrap, ",")...),
		kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)))
}

func connect(bootstrap string, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(reaching(bootstrap, options...)...)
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

func obey(session *kgo.GroupTransactSession, words []string) error {
	forever := context.Background()
	switch words[0] {
	case "begin":
		return session.Begin()
	case "take":
		return session.PollRecords(forever, 1).Err()
	case "send":
		partition, err := strconv.Atoi(words[1])
		check(err)
		record := &kgo.Record{Partition: int32(partition), Value: []byte(words[2])}
		return session.ProduceSync(forever, record).FirstErr()
	}
	commit := words[0] == "commit"
	committed, err := session.End(forever, kgo.TransactionEndTry(commit))
	if err == nil && committed != commit {
		return errors.New("ABORTED")
	}
	return err
}

func answer(err error) {
	var refusal *kerr.Error
	if errors.As(err, &refusal) {
		fmt.Println("error", refusal.Message)
	} else if err != nil {
		fmt.Println("error", err)
	} else {
		fmt.Println("ok")
	}
}

// A dial to a dead broker can end the client's own retries. It starts afresh at the next call.
func initialize(client *kgo.Client) error {
	for {
		_, _, err := client.ProducerID(context.Background())
		if !errors.Is(err, syscall.ECONNREFUSED) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func transact(bootstrap, source, group, sink, name, timeoutMs string) {
	timeout, err := time.ParseDuration(timeoutMs + "ms")
	check(err)
	session, err := kgo.NewGroupTransactSession(reaching(bootstrap,
		kgo.ConsumeTopics(source), kgo.ConsumerGroup(group), kgo.DefaultProduceTopic(sink),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(250*time.Millisecond),
		kgo.TransactionalID(name), kgo.TransactionTimeout(timeout))...)
	check(err)
	defer session.Close()
	answer(initialize(session.Client()))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		answer(obey(session, strings.Fields(lines.Text())))
	}
}

func main() {
	if os.Args[1] == "transact" {
		transact(os.Args[2], os.Args[3], os.Args[4], os.Args[5], os.Args[6], os.Args[7])
		return
	}
	verbs := map[string]func(string, string, string){"produce": produce, "consume": consume}
	verbs[os.Args[1]](os.Args[2], os.Args[3], os.Args[4])
}
