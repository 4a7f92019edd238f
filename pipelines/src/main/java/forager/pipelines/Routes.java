package forager.pipelines;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.work.Budget;
import forager.pipelines.export.Export;
import forager.pipelines.export.ExportAttempt;
import forager.pipelines.load.Import;
import forager.pipelines.load.ImportReports;
import forager.pipelines.load.Verify;
import forager.pipelines.report.ExportReport;
import forager.pipelines.report.TableReport;
import forager.pipelines.report.Verification;
import forager.pipelines.run.OpenScan;
import forager.pipelines.run.RunChanges;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.TableTask;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Processor;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Camel routes of one run. They move tables and splits, never rows. */
final class Routes implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);
    private static final int RETRIES = 3;
    private static final long FIRST_DELAY_MILLIS = 1000;

    /** The exchange property with the {@link TableTask}, for the steps that come whatever the body has become. */
    private static final String TASK = "ForagerTask";

    private final RunContext run;
    private final CamelContext camel = new DefaultCamelContext();
    private final ExecutorService tables;

    /** Unbounded, since {@link SplitReader#admit} hands out no more splits than the budget has slots. */
    private final ExecutorService splits = Executors.newCachedThreadPool();

    private final ProducerTemplate producer;

    Routes(RunContext run) {
        this.run = run;
        tables = Executors.newFixedThreadPool(run.pipeline.parallelism());
        try {
            camel.addRoutes(new Definitions());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        camel.start();
        producer = camel.createProducerTemplate();
    }

    private final class Definitions extends RouteBuilder {
        @Override
        public void configure() {
            errorHandler(noErrorHandler());

            from("direct:tables")
                    .split(parts(TableQueue.class, TableQueue::lanes))
                    .executorService(tables)
                    .synchronous()
                    .process(action(TableQueue.Lane.class, lane -> lane.forEach(Routes.this::load)));

            // A table that must be read whole after all gives a new request.
            retrying(from("direct:load")).loopDoWhile(is(Import.Request.class)).to("direct:load-attempt");

            attempt("direct:load-attempt", "direct:load-steps");
            from("direct:load-steps")
                    .process(step(Import.Request.class, Import::plan))
                    .choice()
                    .when(is(Import.Skipped.class))
                    .process(step(Import.Skipped.class, Import.Skipped::report))
                    .otherwise()
                    .process(step(Import.Planned.class, Import.Planned::scan))
                    .to("direct:read")
                    .process(step(Import.Scanning.class, Import.Scanning::match))
                    .filter(is(Import.Matched.class))
                    .process(step(Import.Matched.class, Import.Matched::write))
                    .process(step(Import.Written.class, Import.Written::check))
                    .process(step(Import.Checked.class, Import.Checked::runChecks))
                    .process(step(Import.Approved.class, Import.Approved::commit))
                    .filter(is(Import.Committed.class))
                    .process(step(Import.Committed.class, Import.Committed::report));

            from("direct:read")
                    .split(parts(OpenScan.class, scan -> scan.attempt().reader().admit(scan.splits())))
                    .streaming()
                    .executorService(splits)
                    .synchronous()
                    .process(action(Runnable.class, Runnable::run))
                    .end()
                    .process(action(
                            OpenScan.class, scan -> scan.attempt().reader().check()));

            retrying(from("direct:verify")).to("direct:verify-attempt");
            attempt("direct:verify-attempt", "direct:verify-steps");
            from("direct:verify-steps")
                    .process(step(TableTask.class, Verify::scan))
                    .to("direct:read")
                    .process(step(Verify.class, Verify::compare));

            from("direct:export")
                    .process(step(ExportAttempt.class, Export::plan))
                    .process(step(Export.Planned.class, Export.Planned::write))
                    .process(step(Export.Written.class, Export.Written::check))
                    .process(step(Export.Checked.class, Export.Checked::commit));

            retrying(from("direct:retrying")).process(action(Runnable.class, Runnable::run));
        }

        /** However the steps end, the attempt releases what they took. */
        private void attempt(String uri, String steps) {
            from(uri)
                    .doTry()
                    .to(steps)
                    .doFinally()
                    .process(exchange -> taskOf(exchange).orElseThrow().latest().close());
        }

        /** A step that fails for a transient reason gets its input again, after growing pauses. */
        private ProcessorDefinition<?> retrying(RouteDefinition route) {
            return route.errorHandler(defaultErrorHandler().logExhausted(false))
                    .onException(ForagerException.class)
                    .onWhen(exchange -> failureOf(exchange).kind() == ForagerException.Kind.TRANSIENT
                            && !run.cancellation.isRequested())
                    .maximumRedeliveries(RETRIES)
                    .onExceptionOccurred(Routes.this::announceRetry)
                    .end();
        }
    }

    /** Camel never completes an exchange that meets an Error, such as running out of memory, so it becomes an exception. */
    private static <I> Processor step(Class<I> input, Function<I, ?> step) {
        return exchange -> {
            try {
                exchange.getIn().setBody(step.apply(input.cast(exchange.getIn().getBody())));
            } catch (Error e) {
                throw new ExecutionException(e);
            }
        };
    }

    private static <I> Processor action(Class<I> input, Consumer<I> action) {
        return step(input, body -> {
            action.accept(body);
            return body;
        });
    }

    private static <I> Expression parts(Class<I> input, Function<I, ?> parts) {
        return new ExpressionAdapter() {
            @Override
            public Object evaluate(Exchange exchange) {
                return parts.apply(input.cast(exchange.getIn().getBody()));
            }
        };
    }

    private static org.apache.camel.Predicate is(Class<?> type) {
        return exchange -> type.isInstance(exchange.getIn().getBody());
    }

    /** Loads the tables side by side. A table's failure is in its report. */
    void load(TableQueue queue) {
        try (queue) {
            send("direct:tables", queue, null);
        }
    }

    private TableReport load(Import.Request request) {
        TableReport report;
        try {
            report = (TableReport) send("direct:load", request, request.task());
        } catch (ForagerException e) {
            if (request.task().withdrawsGuess(e)) {
                LOG.debug(
                        "{} starts again with a survey of all rows",
                        request.task().latest().target());
                return load(request);
            }
            report = ImportReports.failed(request, e);
        }
        LOG.info(
                "{} {} after {} ms",
                report.target(),
                report.failure() == null ? "is loaded" : "failed",
                report.duration().toMillis());
        return report;
    }

    Verification verify(TableJob job, RunChanges changes) {
        TableTask task = new TableTask(run, job, Budget.alone(run.pipeline.parallelism()), null, null, changes);
        try {
            return (Verification) send("direct:verify", task, task);
        } catch (ForagerException e) {
            return Verify.failed(task, e);
        }
    }

    ExportReport export(ExportAttempt attempt) {
        try (attempt) {
            return (ExportReport) send("direct:export", attempt, null);
        }
    }

    /** Runs an action, and again while it fails for a transient reason. */
    void retrying(Runnable action) {
        send("direct:retrying", action, null);
    }

    /** The route's result. A failure is thrown in a form that is fit to show. */
    private Object send(String route, Object body, @Nullable TableTask task) {
        Exchange exchange = new DefaultExchange(camel);
        exchange.getIn().setBody(body);
        exchange.setProperty(TASK, task);
        if (producer.send(route, exchange).getException() != null) {
            ForagerException failure = failureOf(exchange);
            if (failure.kind() == ForagerException.Kind.BUSY
                    && failure.summary().isEmpty()) {
                // It names only a table or pipeline, so a webhook may have it.
                failure.withSummary(failure.getMessage());
            }
            throw run.pipeline.sqlSecrets().hide(failure);
        }
        return requireNonNull(exchange.getMessage().getBody());
    }

    private void announceRetry(Exchange exchange) {
        int failures = requireNonNull(exchange.getIn().getHeader(Exchange.REDELIVERY_COUNTER, 0, Integer.class));
        if (failures <= RETRIES) {
            run.notice(failureOf(exchange).getMessage() + " Trying again (" + failures + " of " + RETRIES + ").");
            boolean pause = taskOf(exchange).map(TableTask::retry).orElse(true);
            exchange.getIn().setHeader(Exchange.REDELIVERY_DELAY, pause ? FIRST_DELAY_MILLIS << (failures - 1) : 0L);
        }
    }

    private static Optional<TableTask> taskOf(Exchange exchange) {
        return Optional.ofNullable(exchange.getProperty(TASK, TableTask.class));
    }

    private static ForagerException failureOf(Exchange exchange) {
        Throwable thrown = exchange.getException() != null
                ? exchange.getException()
                : exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class);
        return ForagerException.explained(requireNonNull(thrown));
    }

    @Override
    public void close() {
        tables.shutdown();
        splits.shutdown();
        camel.stop();
    }
}
