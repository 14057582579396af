# Loaded into every Ruby process of a check through RUBYOPT. It records the results of RSpec and of
# minitest, whichever formatter or reporter the project uses. It loads no library, since that could
# clash with the versions that Bundler is about to choose.
# gate/runners/results/probe_output.py has the format.
module GateProbe
  SCRATCH = File.dirname(File.dirname(__FILE__))
  WANTED = ENV.fetch("GATE_RUNNERS", "").split(",")
  FOLDER = Dir.pwd
  MOST_TEXT = 20_000
  FOREIGN = %r{/(gems|rubygems-integration|lib/ruby)/|\A<}

  class << self
    # Starts the record of the process's first run. A later one belongs to a test of the runner.
    def start(runner, reporter)
      return if @reporter
      @reporter = reporter
      hide
      @file = File.open("#{SCRATCH}/#{runner}.#{(Process.clock_gettime(Process::CLOCK_REALTIME) * 1000).to_i}-#{Process.pid}.jsonl", "ab")
      @file.sync = true
    rescue SystemCallError
      @file = nil
    end

    # With this file and no record, whatever looks like the runner's totals was printed by other code.
    def note_loading(runner)
      File.write("#{SCRATCH}/#{runner}.watched", "")
    rescue SystemCallError
      nil
    end

    # The block gives the fields. No fault of the probe's may reach the run.
    def write(reporter)
      return unless @file && reporter.equal?(@reporter)
      fields = yield.reject { |_, value| value.nil? }
      fields[:finished] = false if fields[:finished] && @has_lost_one
      @file.write("{#{fields.map { |name, value| "\"#{name}\":#{json(value)}" }.join(",")}}\n")
    rescue StandardError
      @has_lost_one = true
    end

    # The first frame in the project, and what was raised.
    def failure(error)
      frames = (error.backtrace || []).map { |frame| frame[/\A.+?:\d+/] }.compact
      own = frames.map { |frame| absolute(frame) }.find { |frame| frame.start_with?(FOLDER) && frame !~ FOREIGN }
      is_assertion = error.class.name.to_s =~ /\A(Minitest::Assertion|RSpec::Expectations::)/
      message = error.message.to_s.scrub.gsub(/\n\s*\n/, "\n")
      { place: own, account: is_assertion ? message : "#{error.class}: #{message}" }
    end

    def absolute(path)
      File.expand_path(path.to_s, FOLDER)
    end

    def source_line(file, number)
      @sources ||= {}
      @sources[file] ||= File.file?(file) ? File.binread(file).force_encoding("UTF-8").scrub.lines : []
      @sources[file][number.to_i - 1].to_s.strip
    end

    private

    def json(value)
      return value.to_s if value == true || value == false
      text = value.to_s.dup.force_encoding("UTF-8").scrub[0, MOST_TEXT]
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) }}\""
    end

    # Takes gate out of the environment, so that no test sees it and no inner run is recorded.
    def hide
      ENV.delete("GATE_RUNNERS")
      ENV.keys.grep(/\A(BUNDLER_ORIG_)?(RUBYOPT|RUBYLIB|PYTHONPATH|PATH)\z/).each do |name|
        separator = name.end_with?("OPT") ? " " : File::PATH_SEPARATOR
        entries = ENV[name].split(separator)
        kept = entries.reject { |entry| entry == "-rgate_ruby_probe" || File.dirname(entry) == SCRATCH }
        ENV[name] = kept.empty? ? nil : kept.join(separator) if kept != entries
      end
    end
  end

  module RSpecReporter
    def start(*)
      GateProbe.start("rspec", self)
      super
    end

    def example_finished(example)
      GateProbe.write(self) { RSpecReporter.result_of(example) }
      super
    end

    # A file that cannot be loaded, or a hook of the whole suite that fails.
    def notify_non_example_exception(error, description)
      GateProbe.start("rspec", self)
      GateProbe.write(self) do
        file = description[/while loading (.+)\.\z/, 1]
        { test: file ? GateProbe.absolute(file) : "rspec", outcome: "failed" }.merge(GateProbe.failure(error))
      end
      super
    end

    def finish(*)
      GateProbe.write(self) { { finished: !RSpec.world.wants_to_quit } }
      super
    end

    def self.result_of(example)
      metadata, result = example.metadata, example.execution_result
      groups = example.example_group.parent_groups.reverse
      file = GateProbe.absolute(groups.first.metadata[:file_path])
      own_file = GateProbe.absolute(metadata[:file_path])
      # RSpec makes up a title from the matcher's values, and those may differ from run to run.
      is_untitled = metadata[:description_args].to_a.empty?
      title = is_untitled ? GateProbe.source_line(own_file, metadata[:line_number]) : metadata[:description]
      record = { test: [file, *groups.map(&:description), title].join(" > ") }
      case result.status
      when :failed then record.merge(outcome: "failed").merge(GateProbe.failure(result.exception))
      when :pending then record.merge(outcome: "skipped", origin: own_file)
      else record.merge(outcome: "passed")
      end
    end
  end

  module MinitestReporter
    TITLE = /\A(?:test|it|specify|should)\b\s*\(?\s*(["'])((?:(?!\1|#\{).)+)\1/

    def start(*)
      GateProbe.start("minitest", self)
      super
    end

    def record(result)
      GateProbe.write(self) { MinitestReporter.result_of(result) }
      super
    end

    def report(*)
      GateProbe.write(self) { { finished: true } }
      super
    end

    def self.result_of(result)
      file, line = result.respond_to?(:source_location) ? result.source_location : nil
      file = GateProbe.absolute(file) if file
      # A spec's method is numbered, and Rails puts underscores into its title.
      title = (file && GateProbe.source_line(file, line)[TITLE, 2]) || result.name.to_s.sub(/\Atest_\d{4}_/, "")
      owner = result.respond_to?(:klass) ? result.klass : result.class.name
      record = { test: [file, owner, title].compact.join(" > ") }
      error = result.failure
      return record.merge(outcome: "passed") unless error
      return record.merge(outcome: "skipped", origin: GateProbe.failure(error)[:place].to_s.sub(/:\d+\z/, "")) if result.skipped?
      record.merge(outcome: "failed").merge(GateProbe.failure(error.respond_to?(:error) ? error.error : error))
    end
  end

  hooks = {}
  hooks["RSpec::Core::Reporter"] = ["rspec", RSpecReporter] if WANTED.include?("rspec")
  hooks["Minitest::CompositeReporter"] = ["minitest", MinitestReporter] if WANTED.include?("minitest")
  name_of = Module.instance_method(:name) # A class may have a `name` of its own.
  watch = TracePoint.new(:end) do |point|
    runner, hook = hooks.delete(name_of.bind(point.self).call)
    next unless hook
    point.self.send(:prepend, hook)
    note_loading(runner)
    watch.disable if hooks.empty?
  end
  watch.enable unless hooks.empty?
end
