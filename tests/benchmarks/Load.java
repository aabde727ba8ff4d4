import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The stock Java client as a load. It stays up, and so stays warm. Each line of input is "COMMAND
 * BOOTSTRAP TOPIC NUMBER...", and is answered by a line with a JSON array of numbers.
 */
public final class Load {
  private final String bootstrap;
  private final String topic;

  private Load(String bootstrap, String topic) {
    this.bootstrap = bootstrap;
    this.topic = topic;
  }

  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ");
      var load = new Load(words[1], words[2]);
      int[] n = Arrays.stream(words).skip(3).mapToInt(Integer::parseInt).toArray();
      double[] answer = switch (words[0]) {
        case "create" -> load.create(n[0], (short) n[1]);
        case "delete" -> load.delete();
        case "first" -> load.writeOnce();
        case "produce" -> load.produce(n[0], n[1], n[2]);
        case "consume" -> load.consume(n[0], n[1]);
        case "pace" -> load.pace(n[0], n[1], n[2]);
        default -> throw new IllegalArgumentException(line);
      };
      System.out.println(Arrays.toString(answer));
    }
  }

  /** Ends once every partition has taken a write. */
  private double[] create(int partitions, short replicas) throws Exception {
    try (var admin = Admin.create(settings()); var producer = producer()) {
      admin.createTopics(Set.of(new NewTopic(topic, partitions, replicas))).all().get();
      var writes = IntStream.range(0, partitions)
          .mapToObj(p -> producer.send(new ProducerRecord<>(topic, p, null, new byte[1])))
          .toList();
      producer.flush();
      for (var write : writes) write.get();
    }
    return new double[0];
  }

  private double[] delete() throws Exception {
    try (var admin = Admin.create(settings())) {
      admin.deleteTopics(Set.of(topic)).all().get();
    }
    return new double[0];
  }

  /** Gives the time of the acknowledgement, in seconds of the monotonic clock. */
  private double[] writeOnce() throws InterruptedException, ExecutionException {
    try (var producer = producer("reconnect.backoff.ms=2", "reconnect.backoff.max.ms=2",
        "retry.backoff.ms=2", "retry.backoff.max.ms=2", "linger.ms=0")) {
      producer.send(new ProducerRecord<>(topic, new byte[1])).get();
      return new double[] {System.nanoTime() / 1e9};
    }
  }

  /** At full speed, up to a time or a count. Gives the records and the seconds. */
  private double[] produce(int size, int millis, int most) throws Exception {
    var failure = new AtomicReference<Exception>();
    var record = new ProducerRecord<byte[], byte[]>(topic, new byte[size]);
    try (var producer = producer()) {
      producer.partitionsFor(topic);
      long began = System.nanoTime();
      int sent = 0;
      for (; sent < most && (sent % 256 > 0 || System.nanoTime() - began < millis * 1e6); sent++) {
        producer.send(record, (metadata, error) -> {
          if (error != null) failure.set(error);
        });
      }
      producer.flush();
      if (failure.get() != null) throw failure.get();
      return new double[] {sent, (System.nanoTime() - began) / 1e9};
    }
  }

  /** From an offset of each partition. Gives the seconds. */
  private double[] consume(int from, int records) {
    var consumer = consumer();
    consumer.assignment().forEach(partition -> consumer.seek(partition, from));
    long began = System.nanoTime();
    for (int read = 0; read < records; ) read += consumer.poll(Duration.ofSeconds(1)).count();
    double seconds = (System.nanoTime() - began) / 1e9;
    close(consumer);
    return new double[] {seconds};
  }

  /**
   * Gives the p50 and p99 in ms, from when a record was due to when it was read. The first quarter
   * of the time, in which the clients connect, does not count.
   */
  private double[] pace(int size, int rate, int millis) throws Exception {
    long[] delays = new long[(int) ((long) rate * millis / 1000)];
    var consumer = consumer();
    consumer.seekToEnd(List.of());
    consumer.assignment().forEach(consumer::position);
    var reading = CompletableFuture.runAsync(() -> {
      for (int read = 0; read < delays.length; ) {
        var records = consumer.poll(Duration.ofSeconds(1));
        long now = System.nanoTime();
        for (var record : records) delays[read++] = now - ByteBuffer.wrap(record.value()).getLong();
      }
    }, task -> new Thread(task).start());
    try (var producer = producer("linger.ms=0")) {
      producer.partitionsFor(topic);
      long began = System.nanoTime();
      for (int sent = 0; sent < delays.length; sent++) {
        long due = began + (long) (sent * 1e9 / rate);
        while (System.nanoTime() < due) LockSupport.parkNanos(due - System.nanoTime());
        producer.send(new ProducerRecord<>(topic, ByteBuffer.allocate(size).putLong(due).array()));
      }
    }
    reading.get();
    close(consumer);
    long[] counted = Arrays.stream(delays).skip(delays.length / 4).sorted().toArray();
    return new double[] {
      counted[counted.length / 2] / 1e6, counted[(int) (counted.length * 0.99)] / 1e6
    };
  }

  private Map<String, Object> settings(String... pairs) {
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", bootstrap));
    for (String pair : pairs) settings.put(pair.split("=")[0], pair.split("=")[1]);
    return settings;
  }

  private KafkaProducer<byte[], byte[]> producer(String... pairs) {
    return new KafkaProducer<>(
        settings(pairs), new ByteArraySerializer(), new ByteArraySerializer());
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(settings(), bytes, bytes);
    consumer.assign(consumer.partitionsFor(topic).stream()
        .map(each -> new TopicPartition(topic, each.partition()))
        .toList());
    return consumer;
  }

  /** Does not wait out the last long poll. */
  @SuppressWarnings("deprecation")
  private static void close(KafkaConsumer<?, ?> consumer) {
    consumer.close(Duration.ZERO);
  }
}
