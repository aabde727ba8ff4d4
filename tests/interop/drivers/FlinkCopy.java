import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * FlinkCopy BOOTSTRAP TRANSACTION_NAMING: copies "in" to "out" exactly once, on a mini cluster.
 * A file called "fail" in the working directory makes the job fail once.
 */
public final class FlinkCopy {
  public static void main(String[] arguments) throws Exception {
    var source = KafkaSource.<String>builder()
        .setBootstrapServers(arguments[0])
        .setTopics("in")
        .setGroupId("copy")
        .setValueOnlyDeserializer(new SimpleStringSchema())
        .build();
    var sink = KafkaSink.<String>builder()
        .setBootstrapServers(arguments[0])
        .setRecordSerializer(KafkaRecordSerializationSchema.builder()
            .setTopic("out")
            .setValueSerializationSchema(new SimpleStringSchema())
            .build())
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix("copy")
        .setTransactionNamingStrategy(TransactionNamingStrategy.valueOf(arguments[1]))
        // Flink asks for an hour, which is above the brokers' transaction.max.timeout.ms.
        .setProperty("transaction.timeout.ms", "900000")
        .build();

    var settings = Configuration.fromMap(Map.of(
        "execution.checkpointing.interval", "1 s",
        "restart-strategy.type", "fixed-delay",
        "restart-strategy.fixed-delay.attempts", "3",
        "rest.bind-address", "127.0.0.1",
        "jobmanager.bind-host", "127.0.0.1",
        "taskmanager.bind-host", "127.0.0.1",
        "io.tmp.dirs", Path.of("").toAbsolutePath().toString()));
    var environment = StreamExecutionEnvironment.createLocalEnvironment(2, settings);
    environment.fromSource(source, WatermarkStrategy.noWatermarks(), "in")
        .map(new Saboteur())
        .sinkTo(sink);
    environment.execute();
  }

  /** Fails only when records have passed since the last checkpoint, so that some are aborted. */
  private static final class Saboteur implements MapFunction<String, String>, CheckpointedFunction {
    private int sinceCheckpoint;

    @Override
    public String map(String value) throws Exception {
      if (++sinceCheckpoint > 5 && Files.deleteIfExists(Path.of("fail"))) {
        Thread.sleep(1000); // The sink's producer sends what it holds.
        throw new IllegalStateException("failing on purpose");
      }
      return value;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      sinceCheckpoint = 0;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
      context.getRestoredCheckpointId().ifPresent(id -> System.out.println("restored " + id));
    }
  }
}
