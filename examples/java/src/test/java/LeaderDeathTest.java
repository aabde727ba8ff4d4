import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Run it with: faultline serve cluster.json --port 0 -- mvn test */
class LeaderDeathTest {
  static final String SERVERS = System.getenv("KAFKA_BOOTSTRAP_SERVERS");
  static final String CONTROL = System.getenv("FAULTLINE_CONTROL_URL");

  @Test
  @Timeout(300)
  void everyOrderArrivesOnceAndInOrder() throws Exception {
    try (var producer = producer(); var consumer = consumer()) {
      consumer.subscribe(List.of("orders"));
      send(producer, 0, 100);
      assertEquals(numbers(0, 100), read(consumer, 100));
      var oldLeader = producer.partitionsFor("orders").get(0).leader();

      send(producer, 100, 200); // Some of these may be on their way when the leader dies.
      inject("""
          {"kind": "kill", "target": "leader:orders-0"}""");
      send(producer, 200, 300);

      assertEquals(numbers(100, 300), read(consumer, 200));
      assertNotEquals(oldLeader, producer.partitionsFor("orders").get(0).leader());
    }
  }

  /** The fault is in force when this returns. Without "for", it lasts until the end. */
  static void inject(String fault) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(CONTROL + "/faults"))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(fault));
    var response =
        HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertEquals(201, response.statusCode(), response.body());
  }

  static KafkaProducer<Integer, Integer> producer() {
    Map<String, Object> settings = Map.of("bootstrap.servers", SERVERS);
    return new KafkaProducer<>(settings, new IntegerSerializer(), new IntegerSerializer());
  }

  static KafkaConsumer<Integer, Integer> consumer() {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", SERVERS, "group.id", "billing", "auto.offset.reset", "earliest");
    return new KafkaConsumer<>(settings, new IntegerDeserializer(), new IntegerDeserializer());
  }

  static List<Integer> numbers(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  static void send(KafkaProducer<Integer, Integer> producer, int from, int to) {
    for (int order : numbers(from, to)) producer.send(new ProducerRecord<>("orders", order));
  }

  static List<Integer> read(KafkaConsumer<Integer, Integer> consumer, int count) {
    var orders = new ArrayList<Integer>();
    while (orders.size() < count) {
      consumer.poll(Duration.ofSeconds(1)).forEach(record -> orders.add(record.value()));
    }
    return orders;
  }
}
